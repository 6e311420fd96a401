"""The Java, Kotlin, Scala and Clojure toolchains."""

import re

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    CONTROL,
    CREDENTIALS,
    DROP_DATA,
    INSTALL,
    READ,
    RELEASE,
    REWRITE,
    SCRIPT_FILE,
    TASK,
)
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.rules.development.task_names import task_rule
from actors.classifier.rules.development.tasks import runner
from events.patterns import lazily

_GRADLE = """-q -i -s --quiet --info --stacktrace --continue --parallel --no-daemon --offline
    --tests=data -x= --exclude-task= --console= --rerun-tasks --build-cache --no-build-cache
    --configuration=data --dependency=data --warning-mode= -p=folder --project-dir=folder"""
_MAVEN = """-q -B -e -o -am -ntp -fae --quiet --batch-mode --offline --errors --also-make -pl= -T=
    --projects= --no-transfer-progress -DskipTests -Dtest -Dit.test -DfailIfNoTests"""
_DROPS_SCHEMA = lazily(r"flyway:?clean|(?:liquibase:?)?dropall", re.IGNORECASE)
_SENDS_A_BUILD = lazily(
    r"(?:[uU]pload|promote|git[hH]ub|close|jreleaser|push|perform)\w*Release(?!Notes)"
    r"|appDistributionUpload|promote\w*Artifact"
)
_PUBLISHES = lazily(r"jib|jib:build|docker:push|.*deploy(?:-file)?|release:(?:perform|prepare)")


def _gradle_task(path: str) -> Rule:
    task = path.rpartition(":")[2]
    if _DROPS_SCHEMA.fullmatch(task) or task.startswith("uninstall"):  # With the app's data.
        return DROP_DATA
    if task in ("tasks", "projects", "dependencies"):
        return READ
    if task == "jib" or _SENDS_A_BUILD.search(task):
        return RELEASE
    rule = task_rule(task.replace("Release", "Debug"))  # Otherwise it is a build variant.
    return TASK if rule is CHECK and task_rule(task) is not CHECK else rule


def _maven_goal(goal: str) -> Rule:
    if goal in ("validate", "compile", "test-compile", "test", "package", "verify"):
        return CHECK
    if _DROPS_SCHEMA.fullmatch(goal):
        return DROP_DATA
    if _PUBLISHES.fullmatch(goal):
        return RELEASE
    rule = INSTALL if goal == "install" else task_rule(goal)
    return TASK if rule is CHECK else rule  # `test:x` would download a plugin called `test`.


_run_maven = runner(_MAVEN, _maven_goal)


def _maven(call: Call) -> None:
    if any(arg.startswith(("--encrypt-", "-ep", "-emp")) for arg in call.args):
        call.note(CREDENTIALS)
    _run_maven(call)


SUBJECT = Subject(
    rows=(
        Row("java|kotlin|scala|groovy|jshell|jbang|clojure|clj", SCRIPT_FILE, "-e=code"),
        Row("javac|kotlinc|scalac", REWRITE, "-d=write"),
        Row("ktlint", CHECK, "--relative -F:write --format:write", "target"),
        Row("ktlint ... installGit*", CONTROL),
        Row("ktlint ... generateEditorConfig", REWRITE),
        Row("lein", TASK),
        Row("lein test|check", CHECK, "", "target"),
        Row("lein deploy|release", RELEASE),
    ),
    handlers={
        "gradle|gradlew": runner(_GRADLE, _gradle_task),
        "mvn|mvnw|mvnd": _maven,
        "sbt|ant": runner("-batch"),
    },
)

"""Task runners, whose tasks are judged by name."""

import re

from actors.classifier.arguments import parse_arguments
from actors.classifier.call import Call
from actors.classifier.findings import Rule
from actors.classifier.rules.common import (
    CHECK,
    DEPLOY,
    MIGRATION,
    RELEASE,
    TASK,
    UNKNOWN_FLAG,
    WRAPPER,
)
from actors.classifier.table import Row, Subject, parse_flags

_CHECKS = re.compile(r"(?:tests?|lint|type-?check|check|build|compile|vet|tsc|types)(?:[:_.-].*)?")
_CHECKS_FORMAT = re.compile(r"(?:fmt|format|prettier)[:_-]check")
_CHANGES = re.compile(
    r"fix|write|update|snap|clean|reset|seed|install|upload|push|sync|setup|teardown|generate|bump"
    r"|commit|delete|remove|drop|live|remote|docker|image|start|serve|format|fmt|(?<![a-z])(?:db|up|down)\b"
)
_BY_WORD = {
    "deploy": DEPLOY,
    "publish": RELEASE,
    "release": RELEASE,
    "migrate": MIGRATION,
    "migration": MIGRATION,
}
_ONLY_PREPARES = frozenset(("test", "lint", "check", "dry", "notes", "preview"))
_FLAGS = parse_flags(
    """-[sk] -j -j2 -j4 -j8 -j16 --silent --quiet -[C]=folder --directory=folder --filter=
    --force --continue --parallel --no-daemon --offline --tests= --info --stacktrace"""
)


def task_rule(name: str) -> Rule:
    words = re.split(r"[^a-z]+", name.lower())
    for word in words:
        if word in _BY_WORD:
            prepares = _ONLY_PREPARES.intersection(words) or words[:2] == ["build", "release"]
            return TASK if prepares else _BY_WORD[word]
    if _CHECKS_FORMAT.fullmatch(name) or (_CHECKS.fullmatch(name) and not _CHANGES.search(name)):
        return CHECK
    return TASK


def _run_tasks(call: Call) -> None:
    parsed = parse_arguments(call.args, _FLAGS)
    tasks = parsed.operands
    if call.name in ("mise", "turbo") and tasks[:1] == ["run"]:
        tasks = tasks[1:]
    elif call.name == "mise":
        call.follow_table()
        return
    for role, value in parsed.values:
        call.treat(role, value)
    for task in tasks or [""]:
        call.note(TASK if "=" in task else task_rule(task))
        call.treat("text", task)
    if parsed.unknown_flags:
        call.note(UNKNOWN_FLAG)


SUBJECT = Subject(
    rows=(Row("mise exec|x", WRAPPER, "-[c]=script", "command"),),
    handlers={"make|gmake|just|task|rake|mise|turbo|gradle|gradlew|mvn|mvnw": _run_tasks},
)

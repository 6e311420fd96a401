"""Task runners and build systems, whose tasks are judged by name."""

from collections.abc import Callable

from actors.classifier.judging.arguments import parse_arguments, parse_flags
from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    CHECK,
    DEPLOY,
    DROP_DATA,
    INSTALL,
    READ,
    RELEASE,
    REWRITE,
    TASK,
    UNKNOWN_FLAG,
    WRAPPER,
)
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Handler, Subject
from actors.classifier.rules.development.task_names import task_rule

_MAKE = """-[skBw] -j --jobs --silent --quiet --keep-going --always-make --no-print-directory
    -[C]=folder --directory=folder -[f]=run --file=run"""
_TURBO = "--filter= -F= --force --continue --parallel --affected --concurrency= --output-logs="
_MISE_COMMANDS = """exec x install uninstall use upgrade up prune set unset env settings config
    plugins self-update implode trust sync generate watch"""
_NX = "--projects= -p= --parallel --skip-nx-cache --verbose --base= --head= --all --exclude="


def runner(flag_list: str, rule_for: Callable[[str], Rule] = task_rule) -> Handler:
    """A handler for a program whose operands are all tasks."""
    flags = parse_flags(flag_list)

    def run_tasks(call: Call) -> None:
        parsed = parse_arguments(call.args, flags)
        for role, value in parsed.values:
            call.treat(role, value)
        for task in parsed.operands or [""]:
            call.note(TASK if "=" in task else rule_for(task))
            call.treat("text", task)
        if "VERSION=0" in parsed.operands and "db:migrate" in parsed.operands:
            call.note(DROP_DATA)
        for flag in parsed.unknown_flags:
            call.note(UNKNOWN_FLAG)
            call.check_production(flag.partition("=")[0])

    return run_tasks


_run_make, _run_turbo, _run_nx = runner(_MAKE), runner(_TURBO), runner(_NX)
_run_plain = runner("--quiet --verbose --silent")


def _make(call: Call) -> None:
    args, call.args = call.args, []
    for previous, arg in zip(["", *args], args, strict=False):
        if arg[:2] == "-j" and arg[2:].isdigit():
            call.args.append("-j")
        elif not (previous in ("-j", "--jobs") and arg.isdigit()):
            call.args.append(arg)
    _run_make(call)


def _plain(call: Call) -> None:
    if call.args in (["--list"], ["-l"]) and call.name in ("just", "task"):
        call.note(READ)
    else:
        _run_plain(call)


def _turbo(call: Call) -> None:
    call.args = call.args[call.args[:1] == ["run"] :]
    _run_turbo(call)


def _mise(call: Call) -> None:
    first = call.args[0] if call.args else ""
    if first in ("run", "r"):
        call.args = call.args[1:]
        _run_plain(call)
    elif first in ("exec", "x") and "--" in call.args:  # Tools to load come before the command.
        call.run(call.args[call.args.index("--") + 1 :])
        call.note(WRAPPER)
    elif first in _MISE_COMMANDS.split() or call.has_row():
        call.follow_table(TASK)
    else:
        _run_plain(call)


def _nx(call: Call) -> None:
    """`nx test web`, `nx run web:test` and `nx affected -t test` all run the task `test`."""
    first, second, *rest = [*call.args, "", ""][: max(len(call.args), 2)]
    if first == "run":
        call.args = [second.partition(":")[2], *rest]
    elif first in ("affected", "run-many") and second in ("-t", "--target", "--targets"):
        call.args = rest
    elif first in ("affected", "run-many") and second.startswith(("--target=", "--targets=")):
        call.args = [*second.partition("=")[2].split(","), *rest]
    elif second and not second.startswith("-") and task_rule(first) is CHECK:
        call.treat("text", second)
        call.args = [first, *rest]
    _run_nx(call)


SUBJECT = Subject(
    rows=(
        Row("mise exec|x", WRAPPER, "-[c]=script", "command"),
        Row("mise use", INSTALL),
        Row("cmake", REWRITE, "-[B]=write -[S]=list --install-prefix=write"),
        Row("cmake -E", WRAPPER, "", "command"),
        Row("cmake --install", INSTALL, "--prefix=write"),
        Row("cmake --build", CHECK, "--build=folder --config= --parallel -j= --verbose", "none"),
        Row("ctest", CHECK, "--test-dir=folder --output-on-failure -V -j= -R=data -E=data", "none"),
        Row("ninja|meson|scons|bazel|bazelisk|buck2|tox|nox|invoke|gulp|grunt|moon", TASK),
        Row("bazel|bazelisk build|test", CHECK, "--test_output= --keep_going", "data"),
        Row("bazel|bazelisk build|test ... @*", TASK),  # Another repository, which it downloads.
        Row("bazel|bazelisk|invoke|gulp|grunt|moon ... *deploy", DEPLOY),
        Row("bazel|bazelisk|invoke|gulp|grunt|moon ... *publish", RELEASE),
        Row("pre-commit|prek|lefthook|husky|lint-staged", TASK),
        Row("gcc|g++|cc|clang|clang++", REWRITE, "-[o]=write"),
        Row("clang-format", REWRITE, "-i:write", "read"),
        Row("hugo|mkdocs|jekyll|mdbook|docusaurus", REWRITE, "-d=write --destination=write"),
        Row("hugo|mkdocs|docusaurus|mike deploy|gh-deploy", DEPLOY),
    ),
    handlers={
        "make|gmake": _make,
        "just|task|rake": _plain,
        "turbo": _turbo,
        "mise": _mise,
        "nx": _nx,
    },
)

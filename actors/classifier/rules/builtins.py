"""The shell's own commands."""

import posixpath
import re

from actors.classifier.judging.call import Call
from actors.classifier.judging.common import (
    READ,
    SCRIPT_FILE,
    SECRET_VARIABLE,
    UNKNOWN_EXPANSION,
    UNKNOWN_FLAG,
    WRAPPER,
)
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.rows import Row
from actors.classifier.judging.table import Subject
from actors.classifier.shell.folders import either
from actors.classifier.shell.values import DOWNLOADED, UNKNOWN, UNKNOWN_VALUE, Folders, Stream
from actors.classifier.shell.words import decode_escapes
from events.patterns import lazily

SHELL_STATE = Rule("shell.state", "B", "changes the shell's settings")
CHANGE_FOLDER = Rule("shell.cd", "A", "changes folder inside the project")

_ASSIGNING_FORMAT = lazily(r"%[^a-zA-Z%]*+n")
_NUMERIC_FORMAT = lazily(r"%[^a-zA-Z%]*+[^sb%]|%[^a-zA-Z%*]*+\*")


def _cd(call: Call) -> None:
    call.note(CHANGE_FOLDER if call.name == "cd" else SHELL_STATE)
    operands = [arg for arg in call.args if arg not in ("--", "-L", "-P")]
    target = operands[0] if operands else call.shell.place.home
    if call.name == "popd" or len(operands) > 1 or target[:1] in ("-", "+") or UNKNOWN in target:
        call.note(UNKNOWN_EXPANSION)
        call.moved_to = (None,)
        return
    call.touch(target, "list")
    physical = call.folders_after(target)
    logical: Folders = tuple(
        folder and posixpath.normpath(posixpath.join(folder, target))
        for folder in (("/",) if target.startswith("/") else call.folders)
    )
    # `cd` folds `..` away before it follows symlinks, unless it is told or set up not to.
    call.moved_to = either(logical, physical)
    call.may_fail = not all(folder and call.shell.paths.is_folder(folder) for folder in logical)


def _print(call: Call) -> None:
    call.note(READ)
    args = call.args[1:] if call.name == "printf" and call.args[:1] == ["--"] else call.args
    for arg in args:
        call.treat("printed", arg)
    if call.name == "printf" and args:
        # `-v` and `%n` assign, and zsh evaluates a number's argument as arithmetic.
        evaluates = _NUMERIC_FORMAT.search(args[0]) and not all(map(str.isdigit, args[1:]))
        if args[0].startswith("-v") or _ASSIGNING_FORMAT.search(args[0]) or evaluates:
            call.note(UNKNOWN_FLAG)
        text = "\n".join(args[1:]) if args[0].startswith("%") else " ".join(args)
    else:
        text = " ".join(args[1:] if args and args[0] in ("-n", "-e", "-ne", "-en") else args)
    call.shell.budget.spend(text.count("\\"))
    call.output = Stream(decode_escapes(text))


def _zsh_print(call: Call) -> None:
    call.note(SHELL_STATE)  # Its flags can assign, and in bash it is some other program.
    text = " ".join(arg for arg in call.args if not arg.startswith("-"))
    call.treat("printed", text)
    call.output = Stream(resembles=text)


def _pwd(call: Call) -> None:
    call.note(READ)
    call.output = Stream(call.folders[0] if len(call.folders) == 1 else None)


def _test(call: Call) -> None:
    call.note(READ)
    for flag, value in zip(["", *call.args], call.args, strict=False):
        evaluates = call.name == "[[" and _compares_expression(flag, value)
        # A subscript in a variable's name is evaluated too.
        if evaluates or value in ("-v", "-R") or "[" in value:
            call.note(UNKNOWN_FLAG)
        elif re.fullmatch(r"-[b-hkprsuwxLS]", flag):
            call.touch(value, "list")


def _compares_expression(left: str, right: str) -> bool:
    """`[[` evaluates both sides of `-eq` as arithmetic, which can assign."""
    return any(
        operator in ("-eq", "-ne", "-lt", "-le", "-gt", "-ge") and not side.isdigit()
        for operator, side in ((left, right), (right, left))
    )


def _declare(call: Call) -> None:
    call.note(SHELL_STATE)
    operands = [arg for arg in call.args if not arg.startswith("-")]
    if not operands and call.name != "local" and not {"-f", "-F"} & set(call.args):
        call.note(SECRET_VARIABLE)
    for operand in operands:
        call.shell.assign([operand])
        if "-p" in call.args:
            call.treat("variable", operand)


def _set(call: Call) -> None:
    call.note(SHELL_STATE if call.args else SECRET_VARIABLE)


def _command(call: Call) -> None:
    if call.args[:1] in (["-v"], ["-V"]):
        call.note(READ)
        call.output = Stream(f"{UNKNOWN_VALUE}/{call.args[-1]}")
    else:
        call.follow_table()


def _read(call: Call) -> None:
    call.follow_table()
    value = DOWNLOADED if call.stdin.downloaded else UNKNOWN_VALUE
    variables = call.shell.variables
    for name in filter(str.isidentifier, call.args[:16]):
        if call.stdin.downloaded or name in variables:
            variables[name] = [value, *variables.get(name, ())]


def _alias(call: Call) -> None:
    call.note(SHELL_STATE)
    for arg in call.args:
        call.treat("script", arg.partition("=")[2])


SUBJECT = Subject(
    rows=(
        Row("true|false|:|exit", READ, "", "text"),
        Row("type", READ, "-[afptP]", "printed"),
        Row("source|.", SCRIPT_FILE, "", "run", stdin="script"),
        Row("eval", WRAPPER, "", "line"),
        Row("trap", SHELL_STATE, "", "script data"),
        Row("command|builtin|exec|noglob|nocorrect", WRAPPER, "-[pcl] -[a]=", "command"),
        Row("-", WRAPPER, "", "command"),
        Row("repeat", WRAPPER, "", "text command"),
        Row("emulate", WRAPPER, "-[c]=script"),
        Row("unset|shopt|read|umask|ulimit", SHELL_STATE, "*", "data"),
        Row("wait|shift|break|continue|return", SHELL_STATE, "*", "data"),
    ),
    handlers={
        "cd|pushd|popd": _cd,
        "echo|printf": _print,
        "print": _zsh_print,
        "pwd": _pwd,
        "test|[|[[": _test,
        "export|declare|typeset|local|readonly": _declare,
        "set": _set,
        "command": _command,
        "alias": _alias,
        "read": _read,
    },
)

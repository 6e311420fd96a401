"""Sorting a program's arguments into flags, their values and operands."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct, field

from actors.classifier.shell.origins import within
from events.patterns import lazily

_FLAG = lazily(r"(?:-\[(?P<letters>[^\]]+)\]|(?P<name>[^=:]+))(?P<sign>[=:]?)(?P<role>\w*)")
# An operand in one of these roles ends the program's own arguments.
TAKES_THE_REST = ("command", "line", "run")


class Flag(NamedTuple):
    takes_value: bool
    role: str
    bundles: bool


def parse_flags(spec: str) -> dict[str, Flag]:
    flags = {}
    for entry in spec.split():
        found = _FLAG.fullmatch(entry)
        if not found:
            raise ValueError(f"not a flag: {entry}")
        takes_value, letters = found["sign"] == "=", found["letters"]
        flag = Flag(takes_value, found["role"] or ("text" if takes_value else ""), bool(letters))
        for name in [f"-{letter}" for letter in letters] if letters else [found["name"]]:
            flags[name] = flag
    return flags


class Arguments(Struct):
    flags: set[str] = field(default_factory=set)
    unknown_flags: list[str] = field(default_factory=list)
    values: list[tuple[str, str]] = field(default_factory=list)  # Each with its role.
    operands: list[str] = field(default_factory=list)
    operand_role: str = ""  # Set by a switch such as `--write`.
    rest: list[str] = field(default_factory=list)


def parse_arguments(
    args: Sequence[str], known: Mapping[str, Flag], own_operands: int | None = None
) -> Arguments:
    """After `own_operands` operands, the next one and all that follows it become `rest`."""
    parsed, at, flags_ended = Arguments(), 0, False
    while at < len(args):
        arg = args[at]
        at += 1
        if flags_ended or arg[:1] != "-" or arg == "-":
            if len(parsed.operands) == own_operands:
                parsed.rest = list(args[at - 1 :])
                break
            parsed.operands.append(arg)
        elif arg == "--":  # Unless a program's flags end here, it hands them to another.
            flags_ended = "--" in known or "*" in known
        elif role := _read_flag(arg, known, parsed):
            parsed.values += [(role, value) for value in args[at : at + 1]]
            at += 1
    return parsed


def _read_flag(arg: str, known: Mapping[str, Flag], parsed: Arguments) -> str:
    """Returns the role of the next argument, if that is this flag's value."""
    name, equals, value = arg.partition("=")
    flag = known.get(name)
    if flag and not (equals and flag.bundles):
        if flag.takes_value or not equals:  # `-check=false` is not `-check`.
            parsed.flags.add(name)
        if not flag.takes_value:
            parsed.operand_role = flag.role or parsed.operand_role
        if equals:
            parsed.values.append((flag.role if flag.takes_value else "text", within(arg, value)))
        return flag.role if flag.takes_value and not equals else ""
    if arg[1:].isdigit() and "-0" in known:  # A count, as in `git log -5`.
        return ""
    is_known = False
    for end, letter in enumerate("" if arg[1] == "-" else arg[1:32], 2):
        flag = known.get(f"-{letter}")
        is_known = flag is not None and flag.bundles and (is_known or end == 2)
        if flag is None or not flag.bundles:
            if letter.isalnum():
                continue
            break
        parsed.flags.add(f"-{letter}")
        if flag.takes_value:
            if not is_known:
                parsed.unknown_flags.append(arg)
            if arg[end:]:
                parsed.values.append((flag.role, within(arg, arg[end:])))
            return "" if arg[end:] else flag.role
        parsed.operand_role = flag.role or parsed.operand_role
    if not is_known or len(arg) > 32:
        parsed.unknown_flags.append(arg)
        parsed.values.append(("text", within(arg, value) if equals else arg))
    return ""


def assign_roles(roles: Sequence[str], operands: Sequence[str]) -> list[tuple[str, str]]:
    if len(roles) == 1:
        role = roles[0].rstrip("*")
        return [(role, operand) for operand in operands]
    repeated = next((at for at, role in enumerate(roles) if role.endswith("*")), len(roles) - 1)
    before, after = roles[:repeated], roles[repeated + 1 :]
    middle = [roles[repeated].rstrip("*")] * (len(operands) - len(before) - len(after))
    return list(zip([*before, *middle, *after], operands, strict=False))

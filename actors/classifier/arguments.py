"""Sorting a program's arguments into flags, their values and operands."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from actors.classifier.table import Flag

# An operand in one of these roles ends the program's own arguments.
TAKES_THE_REST = ("command", "line", "run")


@dataclass
class Arguments:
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
        if flags_ended or not arg.startswith("-") or arg == "-":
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
        parsed.flags.add(name)
        if not flag.takes_value:
            parsed.operand_role = flag.role or parsed.operand_role
        if equals:
            parsed.values.append((flag.role if flag.takes_value else "text", value))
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
                parsed.values.append((flag.role, arg[end:]))
            return "" if arg[end:] else flag.role
        parsed.operand_role = flag.role or parsed.operand_role
    if not is_known or len(arg) > 32:
        parsed.unknown_flags.append(arg)
        parsed.values.append(("text", value if equals else arg))
    return ""


def assign_roles(roles: Sequence[str], operands: Sequence[str]) -> list[tuple[str, str]]:
    repeated = next((at for at, role in enumerate(roles) if role.endswith("*")), len(roles) - 1)
    before, after = roles[:repeated], roles[repeated + 1 :]
    middle = [roles[repeated].rstrip("*")] * (len(operands) - len(before) - len(after))
    return list(zip([*before, *middle, *after], operands, strict=False))

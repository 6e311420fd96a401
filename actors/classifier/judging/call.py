"""Applying a program's row to one run of it."""

import posixpath
from collections.abc import Sequence

from actors.classifier.judging import common
from actors.classifier.judging.arguments import (
    TAKES_THE_REST,
    Arguments,
    assign_roles,
    parse_arguments,
)
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.invocation import Invocation
from actors.classifier.judging.roles import ROLES
from actors.classifier.judging.rows import Entry, Row, Rows
from actors.classifier.judging.state import Shell
from actors.classifier.shell.origins import within
from actors.classifier.shell.values import (
    STANDARD_INPUT,
    Stream,
)
from events.patterns import lazily

_MESSAGE_FLAGS = """--message=data --body=data --title=data --description=data --notes=data
    --comment=data --reason=data --grep=data --query=data --search=data"""
_UNRECOGNISED = Entry(Row("*", common.UNRECOGNISED, _MESSAGE_FLAGS))
_FLAG_LIKE = lazily(r"--?[A-Za-z]")  # Where a value is optional, this would be a flag.
_FILTER = lazily(r"[=(]")  # As in `yq -i '.a = 1' file`, where a filter is optional.
_SWITCHES = ("--no-", "--allow-", "--build", "--workspaces", "--recursive", "--locked")
_ONLY_DATA = frozenset(("data", "pattern", "sought", "jq"))
_GIVES_A_PROGRAM = frozenset(("code", "script", "module"))
# With these, a name such as `prod.yaml` is only looked at, or made, in the project.
_HARMLESS_TO_PRODUCTION = frozenset(
    (common.READ, common.GIT_READ, common.CREATE, common.GIT_STAGE, common.FILTER)
)


class Call(Invocation):
    def __init__(
        self, shell: Shell, name: str, args: list[str], program: Rows | None, stdin: Stream
    ) -> None:
        super().__init__(shell, name, args, stdin)
        self.program = program

    def treat(self, role: str, value: str) -> None:
        if role == "code" and not self.shell.scanning:
            self.shell.executed.code(value)
        elif role in _ONLY_DATA and (trace := self.shell.trace) and trace.part:
            trace.part.data.append(value)
        ROLES[role](self, value)

    def take_input(self, role: str) -> None:
        """Treat the input as a script, code, SQL or data."""
        stdin, self.stdin = self.stdin, Stream(downloaded=self.stdin.downloaded)
        if stdin.downloaded and role in ("script", "code"):
            self.note(common.REMOTE_SCRIPT)
        for text in filter(None, (stdin.gist, self.files_read.gist if role == "sql" else "")):
            with self.shell.also_marking(text):
                self.treat(role, text)

    def words(self) -> list[str]:
        """The arguments that are neither flags nor the values of the program's own options."""
        return self.program.words(self.args)[0] if self.program else []

    def has_row(self) -> bool:
        return bool(self.program and self.program.find(self.args))

    def follow_table(self, otherwise: Rule | None = None) -> None:
        found = self.program.find(self.args) if self.program else None
        if found:
            self.follow(*found)
        else:
            self.follow(_UNRECOGNISED, rule=otherwise)

    def follow(
        self, entry: Entry, subcommand: Sequence[str] = (), rule: Rule | None = None
    ) -> None:
        row, rule = entry.row, rule or entry.row.rule
        roles = entry.roles
        hands_over = roles[-1] in TAKES_THE_REST
        own = len(subcommand) + len(roles) - 1 if hands_over else None
        parsed = parse_arguments(self.args, entry.flags, own)
        self.minds_production = rule not in _HARMLESS_TO_PRODUCTION
        if rule is common.SCRIPT_FILE and row.stdin == "code" and parsed.rest[:1] in ([], ["-"]):
            rule = common.INLINE_CODE
        elif rule is common.DRY_RUN and not _is_surely_dry(self.args):
            rule = common.RELEASE
        self.note(rule)
        self.rule, self.subcommand = rule, subcommand
        if rule.tier == "A" and not _is_as_listed(entry, parsed, subcommand):
            self.note(common.UNKNOWN_FLAG)
        given: set[str] = set()
        if parsed.values:
            for role, value in sorted(parsed.values, key=lambda pair: pair[0] != "folder"):
                self.treat(role, value)
                given.add(role)
        for word in parsed.operands[: len(subcommand)]:
            self.mention(word)
        for flag in parsed.unknown_flags:
            self.check_production(flag.partition("=")[0], flag)
        operands = parsed.operands[len(subcommand) :]
        if operands or parsed.operand_role:
            self._treat_operands(roles, parsed, operands, given)
        has_program = not given.isdisjoint(_GIVES_A_PROGRAM)
        if has_program and roles[-1] == "run":
            for value in parsed.rest:
                self.treat("text", value)
        elif parsed.rest:
            has_program = self._hand_over(roles[-1], parsed)
        if row.stdin and not has_program:
            self.take_input(row.stdin)

    def _treat_operands(
        self, roles: list[str], parsed: Arguments, operands: list[str], given: set[str]
    ) -> None:
        if roles[0] == "pattern" and given & {"pattern", "patterns"}:
            roles = roles[1:]
        if parsed.operand_role:
            has_filter = roles[0] == "jq" and operands[1:] and _FILTER.search(operands[0])
            roles = ["jq", parsed.operand_role] if has_filter else [parsed.operand_role]
        if parsed.operand_role == "write" and not operands:  # As in `eslint --fix`.
            self.note(common.REWRITE)
        if "into" in given:
            roles = [roles[0]]
        pairs = assign_roles(roles, operands)
        for role, value in pairs:
            self.treat(role, value)
        if "into" not in given and "into" not in roles:
            return
        # Copying into a folder writes a file of the same name there.
        for folder in (value for role, value in (*parsed.values, *pairs) if role == "into"):
            for source in (value for role, value in pairs if role != "into"):
                name = posixpath.basename(source.rstrip("/"))
                if name not in ("", ".", "..") and ":" not in folder:
                    self.touch(within(folder, posixpath.join(folder, name)), "write")

    def _hand_over(self, role: str, parsed: Arguments) -> bool:
        """Returns whether the program has been given something to run other than its input."""
        rest = parsed.rest
        if role == "run":
            self.treat("run", rest[0])
            for value in rest[1:]:
                self.treat("text", value)
            return rest[0] not in STANDARD_INPUT
        if role == "line":
            self.treat("script", " ".join(rest) if rest[1:] else rest[0])
        else:
            self.run(rest)
        if parsed.unknown_flags and not self.shell.knows(rest[0]):
            # A flag's value may have been taken for the command.
            start = next((at for at, word in enumerate(rest) if self.shell.knows(word)), None)
            if start:
                self.run(rest[start:])
        return True


def _is_as_listed(entry: Entry, parsed: Arguments, subcommand: Sequence[str]) -> bool:
    """Whether a careful reading of the arguments still finds this row, and nothing more."""
    if not (parsed.unknown_flags or parsed.values):
        doubtful = []
    elif "*" in entry.flags:  # BSD programs take a late flag for a file's name.
        doubtful = [flag for flag in parsed.unknown_flags if "/" in flag]
    else:
        doubtful = parsed.unknown_flags or [
            value for role, value in parsed.values if role != "pattern" and _FLAG_LIKE.match(value)
        ]
    return (
        not doubtful
        and parsed.operands[: len(subcommand)] == list(subcommand)
        and not any(map(parsed.flags.isdisjoint, entry.needed_flags))
    )


def _is_surely_dry(args: list[str]) -> bool:
    """The flag may be another's value, be switched off again, or belong to a later program."""
    words = [arg for arg in args if "dry" in arg.lower() or arg in ("--", "false")]
    if words != ["--dry-run"]:
        return False
    before = ["", *args][args.index("--dry-run")]
    return not before.startswith("-") or "=" in before or before.startswith(_SWITCHES)

"""One run of one program, and how its row is applied to it."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from actors.classifier import flow
from actors.classifier.arguments import TAKES_THE_REST, Arguments, assign_roles, parse_arguments
from actors.classifier.findings import Rule
from actors.classifier.paths import Access
from actors.classifier.roles import ROLES
from actors.classifier.rules import common, sensitive
from actors.classifier.shell.values import (
    DOWNLOADED_NAME,
    NOTHING,
    STANDARD_INPUT,
    UNKNOWN,
    Folders,
    Stream,
)
from actors.classifier.table import Entry, Program, Row

if TYPE_CHECKING:
    from actors.classifier.interpreter import Shell

_MESSAGE_FLAGS = """--message=data --body=data --title=data --description=data --notes=data
    --comment=data --reason=data --grep=data --query=data --search=data"""
_UNRECOGNISED = Entry(Row("*", common.UNRECOGNISED, _MESSAGE_FLAGS))
_FLAG_LIKE = re.compile(r"--?[A-Za-z]")  # Where a value is optional, this would be a flag.
_GIVES_A_PROGRAM = frozenset(("code", "script", "module"))
# With these, a name such as `prod.yaml` is only looked at, or made, in the project.
_HARMLESS_TO_PRODUCTION = frozenset(
    (common.READ, common.GIT_READ, common.CREATE, common.GIT_STAGE, common.FILTER)
)


class Call:
    def __init__(
        self, shell: Shell, name: str, args: list[str], program: Program | None, stdin: Stream
    ) -> None:
        self.shell = shell
        self.name = name
        self.args = args
        self.program = program
        self.stdin = stdin
        self.folders = shell.folders
        self.output = Stream(downloaded=stdin.downloaded)
        self.files_read = NOTHING  # What the request itself had put in them.
        self.moved_to: Folders | None = None
        self.may_fail = True
        self.minds_production = True

    def note(self, rule: Rule, path: str = "") -> None:
        self.shell.note(rule, path)
        if "network_access" in rule.hints:
            self.output = Stream(downloaded=True)

    def touch(self, path: str, access: Access) -> None:
        self.shell.touch(path, access, self.folders)
        saved = self.shell.saved
        if access == "read" and DOWNLOADED_NAME in path:
            self.files_read = self.files_read._replace(downloaded=True)
        elif saved and (access == "read" or self.name == "mv"):
            self.files_read = flow.merge(self.files_read, saved.load(path, self.folders))
        if access == "write":
            saved.save(path, self.folders, self.output)
            saved.save(path, self.folders, self.stdin if self.name == "tee" else self.files_read)

    def treat(self, role: str, value: str) -> None:
        ROLES[role](self, value)

    def check_production(self, value: str) -> None:
        if self.minds_production and not self.shell.only_text and sensitive.is_production(value):
            self.note(common.PRODUCTION_NAME)

    def folders_after(self, path: str) -> Folders:
        """Where a program would be after changing to `path`."""
        if UNKNOWN in path:
            return (None,)
        bases = ("/",) if path.startswith("/") else self.folders
        return tuple(base and self.shell.paths.resolve(path, base) for base in bases)

    def run(self, argv: Sequence[str]) -> None:
        """Judge a command that this one runs."""
        inner = self.shell.unwrap(list(argv), self.folders, self.stdin)
        if inner:
            self.stdin, self.output = inner.stdin, inner.output
            if self.name in ("builtin", "command", "time"):
                self.moved_to = inner.moved_to

    def take_input(self, role: str) -> None:
        """Treat the input as a script, code, SQL or data."""
        stdin, self.stdin = self.stdin, Stream(downloaded=self.stdin.downloaded)
        if stdin.downloaded and role in ("script", "code"):
            self.note(common.REMOTE_SCRIPT)
        if stdin.gist:
            self.treat(role, stdin.gist)
        if role == "sql" and self.files_read.gist:
            self.treat(role, self.files_read.gist)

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
        roles = row.operands.split()
        hands_over = roles[-1] in TAKES_THE_REST
        own = len(subcommand) + len(roles) - 1 if hands_over else None
        parsed = parse_arguments(self.args, entry.flags, own)
        self.minds_production = rule not in _HARMLESS_TO_PRODUCTION
        if rule is common.SCRIPT_FILE and row.stdin == "code" and parsed.rest[:1] in ([], ["-"]):
            rule = common.INLINE_CODE
        self.note(rule)
        if rule.tier == "A" and not _is_as_listed(entry, parsed, subcommand):
            self.note(common.UNKNOWN_FLAG)
        for role, value in sorted(parsed.values, key=lambda pair: pair[0] != "folder"):
            self.treat(role, value)
        for word in parsed.operands[: len(subcommand)]:
            self.treat("text", word)
        for flag in parsed.unknown_flags:
            self.check_production(flag.partition("=")[0])
        given = {role for role, _ in parsed.values}
        self._treat_operands(roles, parsed, parsed.operands[len(subcommand) :], given)
        has_program = bool(given & _GIVES_A_PROGRAM)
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
            roles = [parsed.operand_role]
        if parsed.operand_role == "write" and not operands:  # As in `eslint --fix`.
            self.note(common.REWRITE)
        if "into" in given:
            roles = [roles[0]]
        pairs = assign_roles(roles, operands)
        for role, value in pairs:
            self.treat(role, value)
        # Copying into a folder writes a file of the same name there.
        for folder in (value for role, value in (*parsed.values, *pairs) if role == "into"):
            for source in (value for role, value in pairs if role != "into"):
                name = posixpath.basename(source.rstrip("/"))
                if name not in ("", ".", "..") and ":" not in folder:
                    self.touch(posixpath.join(folder, name), "write")

    def _hand_over(self, role: str, parsed: Arguments) -> bool:
        """Returns whether the program has been given something to run other than its input."""
        rest = parsed.rest
        if role == "run":
            self.treat("run", rest[0])
            for value in rest[1:]:
                self.treat("text", value)
            return rest[0] not in STANDARD_INPUT
        if role == "line":
            self.treat("script", " ".join(rest))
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
    if "*" in entry.flags:  # BSD programs take a late flag for a file's name.
        doubtful = [flag for flag in parsed.unknown_flags if "/" in flag]
    else:
        doubtful = parsed.unknown_flags or [
            value for role, value in parsed.values if role != "pattern" and _FLAG_LIKE.match(value)
        ]
    return (
        not doubtful
        and parsed.operands[: len(subcommand)] == list(subcommand)
        and not any(needed.isdisjoint(parsed.flags) for needed in entry.needed_flags)
    )

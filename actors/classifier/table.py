"""The rows that rule tables are made of, and how a command finds its row.

A row's pattern is a program, then subcommands, then flags that must be present. Each term may
list `a|b` alternatives, a subcommand may hold `*`, and `...` passes over any words:

    Row("npm|pnpm publish", RELEASE)
    Row("docker ... prune -a|--all", BROAD_DESTRUCTION)

The matching row with the most terms wins, and among equals the strictest.

`flags` lists a program's flags: `--all`, or `-[abc]` for letters that can be bundled. A trailing
`=` takes a value, and `=role` says what the value is. `:role` on a switch gives the operands that
role. A Tier A row holds only for the flags it lists; `*` says that no flag can do harm, and `--`
that the program's flags end there.

`operands` gives a role to each operand. The one marked `*`, or else the last, repeats. `stdin`
gives one to the input. The roles are in `roles.py`.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from actors.classifier.findings import Rule

if TYPE_CHECKING:
    from actors.classifier.call import Call

Handler = Callable[["Call"], None]

_FLAG = re.compile(r"(?:-\[(?P<letters>[^\]]+)\]|(?P<name>[^=:]+))(?P<sign>[=:]?)(?P<role>\w*)")
_MAX_SUBCOMMAND_WORDS = 12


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


@dataclass(frozen=True)
class Row:
    pattern: str
    rule: Rule
    flags: str = ""
    operands: str = "text"
    stdin: str = ""


@dataclass(frozen=True)
class Subject:
    """One file's rules. `options` are flags that any of a program's subcommands accepts.

    A handler takes over a program whose arguments no row can describe.
    """

    rows: Sequence[Row] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    handlers: Mapping[str, Handler] = field(default_factory=dict)


class Entry:
    """A row as it applies to one program. Patterns and flags are compiled on first use."""

    def __init__(self, row: Row, options: str = "") -> None:
        self.row = row
        self._options = options
        terms = row.pattern.split()[1:]
        self._words = [term for term in terms if not term.startswith("-")]
        self.needed_flags = [frozenset(term.split("|")) for term in terms if term.startswith("-")]
        self.rank = (len(terms) - terms.count("..."), row.rule.tier)
        first = self._words[0] if self._words else "*"
        self.first_words = None if "*" in first or first == "..." else frozenset(first.split("|"))

    @cached_property
    def flags(self) -> dict[str, Flag]:
        needed = {name: Flag(False, "", False) for names in self.needed_flags for name in names}
        return needed | parse_flags(f"{self._options} {self.row.flags}")

    @cached_property
    def _subcommands(self) -> re.Pattern[str]:
        terms = (
            "(?:[^ ]* )*?"
            if word == "..."
            else "(?:{}) ".format(re.escape(word).replace(r"\|", "|").replace(r"\*", "[^ ]*"))
            for word in self._words
        )
        return re.compile("".join(terms))

    def match(self, words: Sequence[str], flags: set[str]) -> Sequence[str] | None:
        """The words that name the subcommand, or None if this row is not for the command."""
        for needed in self.needed_flags:
            if needed.isdisjoint(flags):
                return None
        if not self._words:
            return ()
        line = "".join(
            [word[:80].replace(" ", "_") + " " for word in words[:_MAX_SUBCOMMAND_WORDS]]
        )
        found = self._subcommands.match(line)
        return words[: found[0].count(" ")] if found else None


class Program:
    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.options = ""
        self.handler: Handler | None = None

    @cached_property
    def option_flags(self) -> dict[str, Flag]:
        return parse_flags(self.options)

    def words(self, args: Sequence[str]) -> tuple[list[str], list[str], set[str]]:
        """The operands; the same without those that may be an unknown flag's value; the flags."""
        words, certain, flags = [], [], set[str]()
        is_value = may_be_value = False
        for arg in args:
            if is_value:
                is_value = False
            elif arg.startswith("-") and arg != "-":
                known = self.option_flags.get(arg)
                is_value = known is not None and known.takes_value
                may_be_value = known is None and "=" not in arg
                flags.add(arg.partition("=")[0])
                if arg[1] != "-" and arg[1:].isalpha():
                    flags.update(f"-{letter}" for letter in arg[1:12])
            else:
                words.append(arg)
                if not may_be_value:
                    certain.append(arg)
                may_be_value = False
        return words, certain, flags

    def find(self, args: Sequence[str]) -> tuple[Entry, Sequence[str]] | None:
        if len(self.entries) == 1 and self.entries[0].rank[0] == 0:
            return self.entries[0], ()
        words, certain, flags = self.words(args)
        found = self._best(words, flags)
        if certain[:3] != words[:3] and (not found or found[0].row.rule.tier != "C"):
            other = self._best(certain, flags)
            if other and other[0].row.rule.tier == "C" and other[1]:
                return other
        return found

    def _best(self, words: list[str], flags: set[str]) -> tuple[Entry, Sequence[str]] | None:
        first = words[0] if words else ""
        for entry in self.entries:
            if entry.first_words is None or first in entry.first_words:
                subcommand = entry.match(words, flags)
                if subcommand is not None:
                    return entry, subcommand
        return None


def index(subjects: Iterable[Subject]) -> dict[str, Program]:
    programs: dict[str, Program] = {}

    def named(names: str) -> list[Program]:
        return [programs.setdefault(name, Program()) for name in names.split("|")]

    subjects = list(subjects)
    for subject in subjects:
        for names, options in subject.options.items():
            for program in named(names):
                program.options += f" {options}"
        for names, handler in subject.handlers.items():
            for program in named(names):
                if program.handler:
                    raise ValueError(f"two handlers for one of {names}")
                program.handler = handler
    for row in (row for subject in subjects for row in subject.rows):
        for program in named(row.pattern.split()[0]):
            program.entries.append(Entry(row, program.options))
    for program in programs.values():
        program.entries.sort(key=lambda entry: entry.rank, reverse=True)
    return programs

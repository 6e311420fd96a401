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

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from actors.classifier.judging.arguments import Flag, parse_flags
from actors.classifier.judging.findings import Rule

_MAX_SUBCOMMAND_WORDS = 12


@dataclass(frozen=True)
class Row:
    pattern: str
    rule: Rule
    flags: str = ""
    operands: str = "text"
    stdin: str = ""


class Entry:
    """A row as it applies to one program. Terms and flags are read on first use."""

    def __init__(self, row: Row, options: str = "") -> None:
        self.row = row
        self.roles = row.operands.split()
        self._options = options
        terms = row.pattern.split()[1:]
        self._words = [term for term in terms if not term.startswith("-")]
        self.needed_flags = [frozenset(term.split("|")) for term in terms if term.startswith("-")]
        self.rank = (len(terms) - terms.count("..."), row.rule.tier)
        first = self._words[0] if self._words else "*"
        self.first_words = None if "*" in first or first == "..." else frozenset(first.split("|"))
        self.is_one_name = len(self._words) == 1 and self.first_words is not None

    @cached_property
    def flags(self) -> dict[str, Flag]:
        needed = {name: Flag(False, "", False) for names in self.needed_flags for name in names}
        return needed | parse_flags(f"{self._options} {self.row.flags}")

    @cached_property
    def _terms(self) -> list["_Term | None"]:
        return [None if word == "..." else _Term(word) for word in self._words]

    def match(self, words: Sequence[str], flags: set[str]) -> Sequence[str] | None:
        """The words that name the subcommand, or None if this row is not for the command."""
        for needed in self.needed_flags:
            if needed.isdisjoint(flags):
                return None
        if not self._words:
            return ()
        if self.is_one_name and self.first_words and words and words[0] in self.first_words:
            return words[:1]
        end = _match(self._terms, words[:_MAX_SUBCOMMAND_WORDS], 0)
        return None if end is None else words[:end]


class _Term:
    """One subcommand's alternatives. Compiling a pattern would take longer than most requests."""

    def __init__(self, term: str) -> None:
        names = term.split("|")
        self._plain = frozenset(name for name in names if "*" not in name)
        self._starred = [name.split("*") for name in names if "*" in name]

    def fits(self, word: str) -> bool:
        word = word[:80].replace(" ", "_")
        return word in self._plain or any(_fills(word, pieces) for pieces in self._starred)


def _fills(word: str, pieces: list[str]) -> bool:
    """Whether the word is these pieces, with anything between them."""
    if not word.startswith(pieces[0]):
        return False
    rest = word[len(pieces[0]) :]
    for middle in pieces[1:-1]:
        if middle not in rest:
            return False
        rest = rest[rest.index(middle) + len(middle) :]
    return rest.endswith(pieces[-1])


def _match(terms: list[_Term | None], words: Sequence[str], at: int) -> int | None:
    """Where in `words` the terms end. None among them passes over as few words as it can."""
    for number, term in enumerate(terms):
        if term is None:
            ends = (
                _match(terms[number + 1 :], words, start) for start in range(at, len(words) + 1)
            )
            return next((end for end in ends if end is not None), None)
        if at == len(words) or not term.fits(words[at]):
            return None
        at += 1
    return at


class Rows:
    """One program's rows. Few programs are ever met, so each is prepared on first use."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        self.options = ""

    @cached_property
    def entries(self) -> list[Entry]:
        entries = (Entry(row, self.options) for row in self.rows)
        return sorted(entries, key=lambda entry: entry.rank, reverse=True)

    @cached_property
    def _by_first_word(self) -> dict[str | None, list[Entry]]:
        """The entries that may match. Under None are those for a word that no row names."""
        named = {word for entry in self.entries for word in entry.first_words or ()}
        return {
            word: [e for e in self.entries if e.first_words is None or word in e.first_words]
            for word in (*named, None)
        }

    @cached_property
    def _settled(self) -> dict[str, Entry]:
        """By first word, the entry that wins whatever follows, as for `git status`."""
        return {
            word: entries[0]
            for word, entries in self._by_first_word.items()
            if word and entries[0].is_one_name and not entries[0].needed_flags
        }

    @cached_property
    def option_flags(self) -> dict[str, Flag]:
        return parse_flags(self.options)

    def words(self, args: Sequence[str]) -> tuple[list[str], list[str], set[str]]:
        """The operands; the same without those that may be an unknown flag's value; the flags."""
        words, certain = [], []
        flags: set[str] = set()
        is_value = may_be_value = False
        for arg in args:
            if is_value:
                is_value = False
            elif arg[:1] == "-" and arg != "-":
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
        if args and (entry := self._settled.get(args[0])):
            return entry, args[:1]
        words, certain, flags = self.words(args)
        found = self._best(words, flags)
        if certain[:3] != words[:3] and (not found or found[0].row.rule.tier != "C"):
            other = self._best(certain, flags)
            if other and other[0].row.rule.tier == "C" and other[1]:
                return other
        return found

    def _best(self, words: list[str], flags: set[str]) -> tuple[Entry, Sequence[str]] | None:
        entries = self._by_first_word
        for entry in entries.get(words[0] if words else "", entries[None]):
            subcommand = entry.match(words, flags)
            if subcommand is not None:
                return entry, subcommand
        return None

"""A word's value, with the place in the request of each of its characters."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from actors.classifier.shell.budget import Budget
from actors.classifier.shell.values import UNKNOWN
from actors.classifier.shell.words import WordReader, decode_escapes
from events.patterns import lazily

_SPECIAL = lazily(r"""['"\\$`<>]""")
_EXPANSION = (
    r"(?P<opens>\$[({])|(?P<ticks>`(?:[^`\\]++|\\.)*+`?)|(?P<name>\$(?:[A-Za-z_]\w*+|[0-9@*#?$!-]))"
)
_TOKENS = {  # By the quote that is open.
    "": lazily(
        rf"""(?P<quote>\$?'|")|(?P<escape>\\.)|{_EXPANSION}|(?P<process>[<>]\()""", re.DOTALL
    ),
    '"': lazily(rf"""(?P<quote>")|(?P<escape>\\["`\\$\n])|{_EXPANSION}""", re.DOTALL),
    "'": lazily("(?P<quote>')"),
    "$'": lazily(r"(?P<quote>')|(?P<escape>\\(?:x[0-9a-fA-F]{1,2}|[0-7]{1,3}|.))", re.DOTALL),
    "json": lazily(r"(?P<escape>\\(?:u[0-9a-fA-F]{4}|.))"),
    "<<": lazily(rf"(?P<escape>\\[`\\$\n])|{_EXPANSION}", re.DOTALL),
}


class Spelled(NamedTuple):
    """Each expansion in it is one `UNKNOWN`."""

    text: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def whole(cls, text: str) -> "Spelled":
        return cls(text, range(len(text)), range(1, len(text) + 1))

    def cut(self, start: int, end: int | None = None) -> "Spelled":
        return Spelled(self.text[start:end], self.starts[start:end], self.ends[start:end])

    def matches(self, pattern: re.Pattern[str]) -> Iterator["Spelled"]:
        """The last group of each match, or else all of it."""
        for found in pattern.finditer(self.text):
            yield self.cut(*found.span(found.lastindex or 0))


def unquote(source: Spelled, scripts: list[Spelled], budget: Budget, quote: str = "") -> Spelled:
    """Adds what the word substitutes to `scripts`.

    A heredoc's body has the quote `<<`, and the inside of a JSON string has `json`.
    """
    text = source.text
    if not _SPECIAL.search(text):
        return source
    pieces, at = [], 0
    while token := _TOKENS[quote].search(text, at):
        budget.spend()
        pieces.append(source.cut(at, token.start()))
        at, value = token.end(), UNKNOWN
        match token.lastgroup:
            case "quote":
                quote, value = "" if quote else token[0], ""
            case "escape":
                is_coded = quote in ("$'", "json")
                value = decode_escapes(token[0]) if is_coded else token[0][1].strip("\n")
            case "ticks":
                scripts.append(source.cut(token.start() + 1, at - 1))
            case "opens" | "process":
                end = WordReader(text, budget).closing(at, "}" if token[0] == "${" else ")")
                scripts.append(source.cut(at, end))
                at = min(end + 1, len(text))
        if value:
            pieces.append(Spelled(value[-1], [source.starts[token.start()]], [source.ends[at - 1]]))
    # A quote that never closes would take the rest of the request with it.
    line_end = text.find("\n", at) if quote not in ("", "<<") else -1
    pieces.append(source.cut(at, line_end if line_end >= 0 else None))
    return _joined([piece for piece in pieces if piece.text])


def _joined(pieces: list[Spelled]) -> Spelled:
    if len(pieces) == 1:
        return pieces[0]
    starts, ends = list[int](), list[int]()
    for piece in pieces:
        starts += piece.starts
        ends += piece.ends
    return Spelled("".join(piece.text for piece in pieces), starts, ends)

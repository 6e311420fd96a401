"""A long text in a list: its start, its end and what matters, with a cue for each gap."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from events.text import visible

_EDGE = 120  # Characters kept at either end,
_EDGE_LINES = 3  # in no more lines than this.
_AROUND = 30
_SMALLEST_GAP = 60  # A cue for less would save no room.

_GAP, _PLAIN, _MARKED = b"\0", b"\1", b"\2"

Span = tuple[int, int]


class Piece(NamedTuple):
    text: str = ""
    is_marked: bool = False
    left_out: int = 0  # How many characters a gap stands for.


def excerpt(text: str, marks: Iterable[Span] = (), sought: str = "") -> Iterator[Piece]:
    """Every mark is shown whole, and so is the first place that has the words `sought`."""
    kinds = bytearray(len(text))

    def paint(start: int, end: int, kind: bytes) -> None:
        place = slice(max(start, 0), max(end, 0))  # Marks are from the wire, and of any range.
        kinds[place] = kind * len(kinds[place])

    marks = list(marks)
    head = "\n".join(text[:_EDGE].split("\n")[:_EDGE_LINES])
    tail = "\n".join(text[: len(text.rstrip())][-_EDGE:].split("\n")[-_EDGE_LINES:])
    paint(0, len(head), _PLAIN)
    paint(len(text.rstrip()) - len(tail), len(text), _PLAIN)
    for start, end in (*marks, *_place_of(sought, text)):
        paint(start - _AROUND, end + _AROUND, _PLAIN)
    for start, end in marks:
        paint(start, end, _MARKED)
    for start, end in pairwise(_edges(kinds)):
        kind = kinds[start : start + 1]
        if kind == _GAP and end - start >= _SMALLEST_GAP:
            yield Piece(left_out=end - start)
        else:
            yield Piece(visible(text[start:end]), kind == _MARKED)


def _place_of(sought: str, text: str) -> list[Span]:
    folded = text.casefold()
    at = folded.find(sought.casefold()) if sought else -1
    # Folding can lengthen a text, as ß becomes ss, so the place may be that much earlier.
    return [(at - (len(folded) - len(text)), at + len(sought.casefold()))] if at >= 0 else []


def _edges(kinds: bytearray) -> Iterator[int]:
    at = 0
    while at < len(kinds):
        yield at
        at = len(kinds) - len(kinds[at:].lstrip(kinds[at : at + 1]))
    yield at

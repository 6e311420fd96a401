"""Changing a text without losing track of places in it."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

Span = tuple[int, int]
Edit = tuple[int, int, str]  # What replaces the characters from a start to an end.


class TrackedText:
    """Its spans follow each edit. One that reaches into replaced text covers the replacement."""

    __slots__ = ("spans", "text")

    def __init__(self, text: str, spans: Sequence[Span] = ()) -> None:
        self.text = text
        self.spans = spans

    def edit(self, edits: Sequence[Edit]) -> None:
        """The edits are in order, and do not overlap."""
        if not edits:
            return
        pieces, done = [], 0
        for start, end, new in edits:
            pieces += [self.text[done:start], new]
            done = end
        self.text = "".join([*pieces, self.text[done:]])
        if self.spans:
            self.spans = _moved(self.spans, edits)

    def prepend(self, text: str) -> None:
        self.edit([(0, 0, text)])

    def sub(self, pattern: re.Pattern[str], new: Callable[[re.Match[str]], str]) -> None:
        self.edit([(*found.span(), new(found)) for found in pattern.finditer(self.text)])

    def replace(self, old: str, new: str) -> None:
        self.edit([(at, at + len(old), new) for at in self.starts_of(old)])

    def starts_of(self, piece: str) -> Iterable[int]:
        at = 0
        while (at := self.text.find(piece, at)) >= 0:
            yield at
            at += len(piece)


def merged(spans: Iterable[Span]) -> list[Span]:
    """In order, with none empty and none touching another."""
    joined: list[Span] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif start < end:
            joined.append((start, end))
    return joined


def _moved(spans: Sequence[Span], edits: Sequence[Edit]) -> list[Span]:
    starts, ends = [edit[0] for edit in edits], [edit[1] for edit in edits]
    growth = [0, *accumulate(len(new) - (end - start) for start, end, new in edits)]
    moved = []
    for start, end in spans:
        before, begun = bisect_right(ends, start), bisect_left(starts, end)
        if before < begun:
            start, end = min(start, starts[before]), max(end, ends[begun - 1])
        moved.append((start + growth[before], end + growth[begun]))
    return moved

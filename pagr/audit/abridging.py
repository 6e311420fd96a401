"""Shortening a command for a list, without hiding how it ends or what set its tier."""

from events.text import one_line
from events.verdict import Marks

_KEPT = 100  # Characters at each end of the text, and of each marked part.
_WORTH_CUTTING = 40


def abridged(text: str, marks: Marks = ()) -> str:
    """On one line, and safe to print. Each cut says how much it left out."""
    kept = []
    for span in ((0, len(text)), *marks):
        start, end = (min(max(at, 0), len(text)) for at in span)  # A forged log has any range.
        if start < end:
            kept += [(start, min(start + _KEPT, end)), (max(end - _KEPT, start), end)]
    pieces, reached = [], 0
    for start, end in sorted(kept):
        if start - reached > _WORTH_CUTTING:
            pieces.append(f" [… {start - reached:,} characters left out …] ")
            reached = start
        pieces.append(text[reached:end])
        reached = max(reached, end)
    return one_line("".join(pieces))

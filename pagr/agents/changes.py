"""Counting and showing a change, and the agent's claim about it. No file is read."""

import difflib
from collections.abc import Iterable
from typing import NamedTuple

MOST_CHARACTERS = 1 << 20  # They are counted on the event loop, and held for the whole wait.
TOO_LARGE = "This change is too large to show."
WHOLE_FILE = "the whole file, in place of any that is there"

_MOST_CLAIM_CHARACTERS = 8000
_MOST_COMPARED_LINES = 4000  # Between the first difference and the last. Some milliseconds.
_MOST_ALIGNED_LINES = 400  # difflib can take cubic time.
_CONTEXT_LINES = 3


class Counts(NamedTuple):
    """None where it is not known."""

    added: int | None = None
    removed: int | None = None


def claim_in(description: object) -> str:
    return description[:_MOST_CLAIM_CHARACTERS] if isinstance(description, str) else ""


def count_lines(text: str) -> int:
    return text.count("\n") + (text[-1:] not in ("", "\n"))


def count_replacement(old: str, new: str) -> Counts:
    """The fewest lines that turn one passage into the other."""
    before, after = _lines_of(old, new)
    start, end = _shared_ends(before, after)
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    if set(before).isdisjoint(after):
        return Counts(len(after), len(before))
    if max(len(before), len(after)) > _MOST_COMPARED_LINES:
        return Counts()
    kept = _most_kept(before, after)
    return Counts(len(after) - kept, len(before) - kept)


def count_hunks(diff: str) -> Counts:
    """Of one file's unified diff. Before the first `@@`, `---` and `+++` are its heading."""
    lines = diff.split("\n")
    first = next((at for at, line in enumerate(lines) if line.startswith("@@")), 0)
    signs = [line[:1] for line in lines[first:]]
    return Counts(signs.count("+"), signs.count("-"))


def total(counts: Iterable[Counts]) -> Counts:
    added: int | None = 0
    removed: int | None = 0
    for one in counts:
        added = None if added is None or one.added is None else added + one.added
        removed = None if removed is None or one.removed is None else removed + one.removed
    return Counts(added, removed)


def hunks(old: str, new: str, note: str = "") -> str:
    """With no line numbers, since a passage does not say where in its file it is."""
    before, after = _lines_of(old, new)
    start, end = (max(shared - _CONTEXT_LINES, 0) for shared in _shared_ends(before, after))
    before, after = before[start : len(before) - end], after[start : len(after) - end]
    heading = f"@@ {note} @@" if note else "@@"
    if max(len(before), len(after)) > _MOST_ALIGNED_LINES:
        lines = [heading, *(f"-{line}" for line in before), *(f"+{line}" for line in after)]
    else:
        lines = list(difflib.unified_diff(before, after, n=_CONTEXT_LINES, lineterm=""))[2:]
    return "\n".join(heading if line.startswith("@@") else line for line in lines or [heading])


def file_diff(path: str, parts: Iterable[str]) -> str:
    """One file's hunks, under its name."""
    name = " ".join(path.splitlines())  # Or a name could pass for lines of the change.
    return "\n".join([f"--- {name}", f"+++ {name}", *parts])


def _lines_of(old: str, new: str) -> tuple[list[str], list[str]]:
    before, after = (text.split("\n") if text else [] for text in (old, new))
    if all(text[-1:] in ("", "\n") for text in (old, new)):
        return before[:-1], after[:-1]
    return before, after


def _shared_ends(before: list[str], after: list[str]) -> tuple[int, int]:
    """How many lines both begin with, and how many others both end with."""
    most, start, end = min(len(before), len(after)), 0, 0
    while start < most and before[start] == after[start]:
        start += 1
    while start + end < most and before[-1 - end] == after[-1 - end]:
        end += 1
    return start, end


def _most_kept(before: list[str], after: list[str]) -> int:
    """The length of the longest common subsequence, with a row of its table in one integer."""
    places: dict[str, int] = {}
    for at, line in enumerate(before):
        places[line] = places.get(line, 0) | 1 << at
    row = ones = (1 << len(before)) - 1
    for line in after:
        matched = row & places.get(line, 0)
        row = ((row + matched) | (row - matched)) & ones
    return len(before) - row.bit_count()

"""Brace, tilde and glob expansion.

Each works on a value and its shape: the same text with every quoted character blanked out.
"""

import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase
from itertools import pairwise

from events.edits import Span
from events.patterns import lazily

MAX_BRACE_WORDS = 64
MAX_MATCHES = 400
MAX_PATTERN_LENGTH = 1024

HAS_PATTERN = lazily(r"[*?\[{~=](?<!.=)", re.DOTALL)  # "=" counts only at the start.
IS_GLOB = lazily(r"[*?]|\[[^/]{1,255}?\]")
_BRACE_SYNTAX = lazily(r"[{,}]")
_SEQUENCE = lazily(r"\{(?:([0-9]{1,4})\.\.([0-9]{1,4})|([a-z])\.\.([a-z]))\}")
_LITERAL_BRACES = lazily(r"\{[\w-]*+\}")  # As in `HEAD@{1}`.
_OTHER_BRACES = lazily(r"\{[^,.]*+[,.]")
_TILDE = lazily(r"(\w+=)?~([^/]*)")

Shaped = tuple[str, str]


class Matched(str):
    """An argument that a glob produced, or the glob itself if it matched nothing."""

    pattern: str
    spans: tuple[Span, ...] = ()  # Where the glob was written.

    def __new__(cls, value: str, pattern: str) -> "Matched":
        matched = super().__new__(cls, value)
        matched.pattern = pattern
        return matched


def expand_braces(value: str, shape: str) -> list[Shaped] | None:
    """None if there are too many words, or braces of a form that is not known."""
    if "{" not in shape:
        return [(value, shape)]
    done: list[Shaped] = []
    pending = [(value, shape)]
    while pending:
        value, shape = pending.pop()
        marks = _first_braces(shape)
        if marks is None or (not marks and _OTHER_BRACES.search(_LITERAL_BRACES.sub("", shape))):
            return None
        if not marks:
            done.append((value, shape))
            continue
        start, end = marks[0], marks[-1] + 1
        if found := _SEQUENCE.fullmatch(shape, start, end):
            choices = [(item, item) for item in _sequence(found)]
        else:
            choices = [(value[a + 1 : b], shape[a + 1 : b]) for a, b in pairwise(marks)]
        if len(done) + len(pending) + len(choices) > MAX_BRACE_WORDS:
            return None
        for text, mask in reversed(choices):
            pending.append((value[:start] + text + value[end:], shape[:start] + mask + shape[end:]))
    return done


def expand_tilde(value: str, shape: str, home: str) -> Shaped | None:
    """None for `~+`, `~-` and the like. Another person's home is taken to be beside ours."""
    found = _TILDE.match(shape)
    if not found:
        return value, shape
    prefix, user, end = found[1] or "", value[found.start(2) : found.end()], found.end()
    if user and not user[0].isalpha():
        return None
    folder = posixpath.join(posixpath.dirname(home), f"~{user}") if user else home
    return prefix + folder + value[end:], prefix + "_" * len(folder) + shape[end:]


def expand_glob(
    value: str, shape: str, entries: Callable[[str], tuple[str, ...] | None]
) -> list[str] | None:
    """Every path that may match, or None if that cannot be told."""
    if "[:" in value or "**/" in shape:
        return None
    components = _components(value, shape)
    paths = [""]
    for number, (name, mask) in enumerate(components, 1):
        slash = "/" if number < len(components) else ""
        if not IS_GLOB.search(mask):
            paths = [path + name + slash for path in paths]
            continue
        if "[" in mask and name != mask:
            return None  # Quoting within a bracket changes its meaning.
        pattern = "".join(
            f"[{char}]" if char in "*?[" and char != seen else char
            for char, seen in zip(name, mask, strict=True)
        ).replace("[^", "[!")
        matches = []
        for path in paths:
            names = entries(path)
            if names is None:
                return None
            for entry in (*names, "..") if slash else names:  # Older shells match `..` too.
                if (name[0] == "." or entry[0] != ".") and fnmatchcase(entry, pattern):
                    matches.append(path + entry + slash)
            if len(matches) > MAX_MATCHES:
                return None
        paths = matches
    return paths


def _first_braces(shape: str) -> list[int] | None:
    """The indexes of the braces and commas that expand first. None if one brace is unpaired."""
    opened: list[list[int]] = []
    first: list[int] = []
    for mark in _BRACE_SYNTAX.finditer(shape):
        at = mark.start()
        if mark[0] == "{":
            opened.append([at])
        elif mark[0] == "," and opened:
            opened[-1].append(at)
        elif mark[0] == "}" and opened:
            marks = [*opened.pop(), at]
            expands = len(marks) > 2 or _SEQUENCE.fullmatch(shape, marks[0], at + 1)
            if expands and (not first or marks[0] < first[0]):
                first = marks
        elif mark[0] == "}" and "{" in shape[:at] and ("," in shape or ".." in shape):
            return None  # Bash may pair it with an earlier brace, as in `{a}b,c}`.
    return first


def _sequence(found: re.Match[str]) -> list[str]:
    if found[1]:
        ends = found[1], found[2]
        padded = any(end[0] == "0" and len(end) > 1 for end in ends)
        width = max(map(len, ends)) if padded else 0
        return [str(number).zfill(width) for number in _from_to(*map(int, ends))]
    return [chr(code) for code in _from_to(ord(found[3]), ord(found[4]))]


def _from_to(first: int, last: int) -> range:
    step = 1 if first <= last else -1
    return range(first, last + step, step)[: MAX_BRACE_WORDS + 1]


def _components(value: str, shape: str) -> list[Shaped]:
    pieces, start = [], 0
    for piece in value.split("/"):
        end = start + len(piece)
        pieces.append((value[start:end], shape[start:end]))
        start = end + 1
    return pieces

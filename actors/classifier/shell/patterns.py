"""Brace, tilde and glob expansion.

Each works on a value and its shape: the same text with every quoted character blanked out.
"""

import posixpath
import re
from collections.abc import Callable
from fnmatch import fnmatchcase

MAX_BRACE_WORDS = 64
MAX_MATCHES = 400
MAX_PATTERN_LENGTH = 1024

HAS_PATTERN = re.compile(r"[*?\[{~]|^=")
IS_GLOB = re.compile(r"[*?]|\[[^/]{1,255}?\]")
_ALTERNATIVES = re.compile(r"\{([^{},]*+,[^{}]*+)\}")
_SEQUENCE = re.compile(r"\{(?:([0-9]{1,4})\.\.([0-9]{1,4})|([a-z])\.\.([a-z]))\}")
_LITERAL_BRACES = re.compile(r"\{[\w-]*+\}")  # As in `HEAD@{1}`.
_OTHER_BRACES = re.compile(r"\{[^,.]*+[,.]")
_TILDE = re.compile(r"(\w+=)?~([^/]*)")

Shaped = tuple[str, str]


class Matched(str):
    """An argument that a glob produced, or the glob itself if it matched nothing."""

    pattern: str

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
        if found := _SEQUENCE.search(shape):
            choices = [(item, item) for item in _sequence(found)]
        elif found := _ALTERNATIVES.search(shape):
            choices = _split(value[found.start(1) : found.end(1)], found[1], ",")
        elif _OTHER_BRACES.search(_LITERAL_BRACES.sub("", shape)):
            return None
        else:
            done.append((value, shape))
            continue
        if len(done) + len(pending) + len(choices) > MAX_BRACE_WORDS:
            return None
        start, end = found.span()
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
    components = _split(value, shape, "/", split_quoted=True)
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


def _sequence(found: re.Match[str]) -> list[str]:
    if found[1]:
        low, high = sorted((int(found[1]), int(found[2])))
        width = len(found[1]) if found[1][0] == "0" else 0
        return [str(number).zfill(width) for number in range(low, high + 1)[: MAX_BRACE_WORDS + 1]]
    low, high = sorted((ord(found[3]), ord(found[4])))
    return [chr(code) for code in range(low, high + 1)]


def _split(value: str, shape: str, separator: str, split_quoted: bool = False) -> list[Shaped]:
    pieces, start = [], 0
    for piece in (value if split_quoted else shape).split(separator):
        end = start + len(piece)
        pieces.append((value[start:end], shape[start:end]))
        start = end + 1
    return pieces

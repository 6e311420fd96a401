"""Patterns for the end of a path, which is folded and starts with a slash."""

import re

from events.patterns import LazyPattern

AND_BELOW = "(?:/.*)?"


def any_path(*endings: str) -> LazyPattern:
    """Each pattern starts at a path component and runs to the end."""
    return LazyPattern(rf"/(?:{'|'.join(endings)})/?\Z", re.DOTALL)


def any_word(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"

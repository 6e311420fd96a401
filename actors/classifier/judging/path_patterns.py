"""Patterns for the end of a path, which is folded and starts with a slash."""

import re

from events.patterns import lazily

AND_BELOW = "(?:/.*)?"


def any_path(*endings: str) -> re.Pattern[str]:
    """Each pattern starts at a path component and runs to the end."""
    return lazily(rf"/(?:{'|'.join(endings)})/?\Z", re.DOTALL)


def any_word(words: str) -> str:
    return f"(?:{'|'.join(words.split())})"

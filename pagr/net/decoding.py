"""Reading JSON that carries other people's messages, so that none can spoil its neighbours."""

import re
from typing import Annotated, TypeVar

import msgspec
from msgspec import Meta

T = TypeVar("T")

LAST_SECOND = 2**33  # In the year 2242.
# Numbers that stay within SQLite's 64 bits, even as milliseconds.
Id = Annotated[int, Meta(gt=-(2**53), lt=2**53)]
UnixSeconds = Annotated[int, Meta(ge=0, le=LAST_SECOND)]

_DEEPEST = 32
_CONTROLS = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f]")
# Whole pairs and escaped backslashes are matched only to step over them.
_ESCAPES = re.compile(rb"\\(?:\\|u[dD][89abAB]..\\u[dD][c-fC-F]..|(u[dD][89a-fA-F][0-9a-fA-F]{2}))")
_STRINGS_AND_BRACKETS = re.compile(rb'"[^"\\]*(?:\\.[^"\\]*)*"?|([\[{])|([\]}])', re.DOTALL)


def decode(payload: bytes, shape: type[T], strict: bool = True) -> T | None:
    """None if it is not JSON of that shape.

    A broken character becomes U+FFFD and is never left out, or a mangled text could pass for "yes".
    Give a list's items the type `Raw` and read each with `decode_part`, to lose only the odd ones.
    """
    text = without_controls(payload.decode(errors="replace"))
    return decode_part(_shallow(without_half_pairs(text.encode())), shape, strict)


def decode_part(part: bytes | msgspec.Raw, shape: type[T], strict: bool = True) -> T | None:
    try:
        return msgspec.json.decode(part, type=shape, strict=strict)
    except msgspec.DecodeError:
        return None


def without_half_pairs(document: bytes) -> bytes:
    """JavaScript can cut an emoji in two, and JSON can spell a half that UTF-8 cannot."""
    if b"\\ud" not in document and b"\\uD" not in document:
        return document
    return _ESCAPES.sub(lambda found: rb"\ufffd" if found[1] else found[0], document)


def without_controls(text: str) -> str:
    """No phone types these. Some count as space, and a NUL cannot be given to a program."""
    return _CONTROLS.sub("\ufffd", text)


def _shallow(document: bytes) -> bytes:
    """With null for whatever lies deeper than any field that is read."""
    kept, start, depth = [], 0, 0
    for token in _STRINGS_AND_BRACKETS.finditer(document):
        if token[1] and (depth := depth + 1) == _DEEPEST + 1:
            kept.append(document[start : token.start()] + b"null")
            start = len(document)
        elif token[2] and (depth := depth - 1) == _DEEPEST:
            start = token.end()
    return b"".join(kept) + document[start:]

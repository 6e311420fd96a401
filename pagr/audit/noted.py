"""Heads as a person keeps them: one token each, typed or saved in a file."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from events.errors import BadUsage
from events.records import Head
from events.text import one_line

# A shorter start of a hash could be matched by search.
_TOKEN = re.compile(r"(?:0*([1-9][0-9]{0,11}):)?([0-9a-fA-F]{32,64})")
_WORD = re.compile(r"\w+(?::\w+)*", re.ASCII)
_MEANT_AS_ONE = re.compile(r"[0-9]+:\w{8,}|[0-9a-fA-F]{16}.*|.*[0-9a-fA-F]{33}.*")
_BEGUN = re.compile(r"[0-9]+:[0-9a-fA-F]*")
_NO_HEAD_EXPECTED = re.compile(r"[#✓!]|Records 1 to ")  # Comments, and what verify itself prints.
_JSON_OPENING = re.compile(r"^[ \t]*(?=\{)", re.MULTILINE)
_HINT = "Give what `pagr log head` printed, with at least 32 digits of its hash."


class Noted(NamedTuple):
    seq: int | None
    hash: str  # Or the start of one.


class NotedFile(NamedTuple):
    heads: list[Noted]
    skipped: list[int]  # The lines that hold something else, such as a date.


def token_of(head: Head) -> str:
    return f"{head.seq}:{head.hash}"


def parse_head(text: str, place: str = "") -> Noted:
    if found := _TOKEN.fullmatch(text.strip()):
        return Noted(int(found[1]) if found[1] else None, found[2].lower())
    raise BadUsage(f'"{one_line(text, 90)}"{place} is not a hash or a head.', _HINT)


def parse_heads(data: bytes, name: str) -> NotedFile:
    """Takes heads among other words, and the saved output of `log head` and `log verify`."""
    text = "\n".join(data.decode(json.detect_encoding(data), "replace").splitlines())
    found = NotedFile([], [])
    for number, line in enumerate(_with_json_as_tokens(text, name).split("\n"), 1):
        line, place = line.strip().lstrip("\ufeff"), f" on line {number} of {name}"
        words = [line] if _BEGUN.fullmatch(line) else list(_meant_as_heads(line))
        found.heads.extend(parse_head(word, place) for word in words)
        if line and not (words or _NO_HEAD_EXPECTED.match(line)):
            found.skipped.append(number)
    if not found.heads:
        raise BadUsage(f"{name} holds no head.", "`pagr log head >> FILE` adds one.")
    return found


def _meant_as_heads(line: str) -> Iterator[str]:
    return filter(_MEANT_AS_ONE.fullmatch, _WORD.findall("" if line.startswith("#") else line))


def _with_json_as_tokens(text: str, name: str) -> str:
    """Verify's JSON holds other hashes than its head. Lines keep their numbers."""
    parts, done = [], 0
    while opening := _JSON_OPENING.search(text, done):
        try:
            document, end = json.JSONDecoder().raw_decode(text, opening.end())
            head = document.get("head", document)
            token = "{seq}:{hash}".format_map(head) if head else "# The log was empty."
        except (ValueError, LookupError, TypeError, RecursionError):
            number = text.count("\n", 0, opening.end()) + 1
            message = f"The JSON on line {number} of {name} is not a head."
            raise BadUsage(message, _HINT) from None
        parts += [text[done : opening.end()], token, "\n" * text.count("\n", opening.end(), end)]
        done = end
    return "".join(parts) + text[done:]

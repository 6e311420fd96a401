"""What no JSON encoder here would write, for the fake services to put in their answers."""

from collections.abc import Mapping

# Each goes inside a string.
BROKEN_CHARACTERS = {
    "first half": rb"\ud83d",
    "second half": rb"\uDE00",
    "halves reversed": rb"\ude00\ud83d",
    "half as bytes": b"\xed\xa0\xbd",
    "cut UTF-8": b"\xf0\x9f\x98",
    "not UTF-8": b"\xff",
    "escaped NUL": rb"\u0000",
    "bare NUL": b"\x00",
    "a control that counts as space": rb"\u001f",
}
# Each stands for a whole value.
ODD_VALUES = {
    "past 64 bits": b"9" * 30,
    "past 64 bits as milliseconds": b"9" * 18,
    "far below zero": b"-" + b"9" * 30,
    "past Python's digits": b"9" * 5000,
    "past a float": b"1e999",
    "deep lists": b"[" * 10_000 + b"]" * 10_000,
    "deep objects": b'{"]":' * 4000 + b"1" + b"}" * 4000,
}


def mangled(answer: bytes, replacements: Mapping[bytes, bytes]) -> bytes:
    for old, new in list(replacements.items()):
        answer = answer.replace(old, new)
    return answer

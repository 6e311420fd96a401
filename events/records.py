"""How events are stored: one JSON line each, chained by SHA-256 over the stored bytes.

    {"seq":7,"at":"…","batch":[6,8],"prev":"…","event":{…},"hash":"…"}

`hash` covers the line up to `,"hash"`. `batch` gives the first and last record of one write.
"""

import re
from binascii import hexlify
from collections.abc import Sequence
from hashlib import sha256

import msgspec

from events.base import Value
from events.stored import FORMAT_VERSION, Event, Snapshot

SEGMENT_NAME = re.compile(r"\d{12}\.jsonl")

_SEAL_LENGTH = len(b',"hash":""}') + 64
# Quotes inside strings are escaped, so nothing but a record opens like this.
_RECORD_OPENING = re.compile(
    rb'\{"seq":(\d{1,12}),"at":"[^"]{0,40}","batch":\[(\d{1,12}),(\d{1,12})\]'
)


class Head(Value, frozen=True):
    """The end of a chain."""

    seq: int = 0
    hash: str = "0" * 64


class Record(Value, frozen=True):
    seq: int
    at: str
    batch: tuple[int, int]
    prev: str
    event: Event
    hash: str = ""

    @property
    def head(self) -> Head:
        return Head(self.seq, self.hash)


class BadRecord(Exception):
    """The line is not what was written, or is not where it was written."""


class NewerFormat(Exception):
    """The line is as it was written, by a Pagr that this one cannot follow."""


_encode = msgspec.json.Encoder().encode
_decode = msgspec.json.Decoder(Record).decode


def segment_name(first_seq: int) -> str:
    return f"{first_seq:012}.jsonl"


def first_seq_of(name: str) -> int:
    return int(name.partition(".")[0])


def seal_batch(events: Sequence[Event], head: Head, at: str) -> tuple[bytes, Head]:
    """The bytes of one write, and the head of the chain after it."""
    first, last = head.seq + 1, head.seq + len(events)
    shared = b',"at":%b,"batch":[%d,%d],"prev":"' % (_encode(at), first, last)
    digest, parts = head.hash.encode(), []
    for seq, event in enumerate(events, first):
        body = b"".join((b'{"seq":%d' % seq, shared, digest, b'","event":', _encode(event)))
        digest = hexlify(sha256(body).digest())
        parts += [body, b',"hash":"', digest, b'"}\n']
    return b"".join(parts), Head(last, digest.decode())


def open_record(line: bytes) -> Record:
    """Check and decode one line, given with its newline."""
    if not line.endswith(b"\n"):
        raise BadRecord("it is cut short")
    body, seal = line[: -_SEAL_LENGTH - 1], line[-_SEAL_LENGTH - 1 :]
    if seal != b',"hash":"%b"}\n' % hexlify(sha256(body).digest()):
        raise BadRecord("its bytes do not match its hash")
    try:
        record = _decode(line)
    except msgspec.DecodeError as error:
        raise NewerFormat(str(error)) from None
    except (UnicodeDecodeError, RecursionError):
        raise BadRecord("it is not JSON that Pagr could have written") from None
    if isinstance(record.event, Snapshot) and not 1 <= record.event.format <= FORMAT_VERSION:
        raise NewerFormat(f"format {record.event.format}")
    return record


def check_follows(record: Record, head: Head) -> None:
    if record.seq != head.seq + 1:
        raise BadRecord(f"record {record.seq} stands in its place")
    if record.prev != head.hash:
        raise BadRecord("it does not continue the hash chain")


def shows_later_write(damaged: bytes, seq: int) -> bool:
    """Whether a write began after the one that holds record `seq`, even if it is torn itself."""
    openings = (map(int, found.groups()) for found in _RECORD_OPENING.finditer(damaged))
    return any(seq < first <= own <= last for own, first, last in openings)

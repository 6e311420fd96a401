"""Whatever a log holds, reading it ends in a story or in a named fault, and a change shows."""

import hashlib
import json
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from events.book import Book
from events.lifecycle import IllegalMove
from events.records import BadRecord, NewerFormat, open_record, segment_name
from pagr.audit.chain import BrokenChain, read_chain
from pagr.audit.describe import describe
from pagr.audit.replay import Replay
from tools.fuzz.project import TESTS

WORDS = ("null", "true", "-1", "9" * 19, "1e400", '""', "[]", "{}", "\\ud800", "\\u0000", '"type":')
_OPENING = (TESTS / "golden/format-1/log" / segment_name(1)).read_bytes().splitlines()[0]


def seeds() -> Iterator[str]:
    """Events, one to a line: those of one approval or run, or a lone one."""
    for log in sorted(TESTS.glob("golden/format-1*/log")):
        stories: dict[object, list[str]] = {}
        for segment in sorted(log.glob("*.jsonl")):
            for record in map(json.loads, segment.read_bytes().splitlines()):
                event = record["event"]
                for key in ("approvals", "runs"):
                    del event.get(key, [])[1:]
                subject = event.get("approvalId") or event.get("sessionId") or record["seq"]
                stories.setdefault(subject, []).append(json.dumps(event, separators=(",", ":")))
        yield from map("\n".join, stories.values())


def check(text: str) -> None:
    data = text.encode(errors="surrogateescape")
    lines = [_OPENING + b"\n"]
    for event in data.split(b"\n"):
        lines.append(_sealed(event, len(lines) + 1, lines[-1]))
    with tempfile.TemporaryDirectory() as scratch:
        segment = Path(scratch, segment_name(1))
        segment.write_bytes(b"".join(lines))
        _read(segment.parent)
        segment.write_bytes(lines[0] + data)  # Unsealed, as after damage.
        with suppress(BrokenChain):
            assert len(list(read_chain(segment.parent, lambda: False))) == 1 and not data
    book = Book()
    with suppress(BadRecord, NewerFormat, IllegalMove):  # As a bridge does when it starts.
        for line in lines:
            book.apply(open_record(line).event)


def _sealed(event: bytes, seq: int, earlier: bytes) -> bytes:
    """With a true hash, or mutation would never get past it."""
    body = b'{"seq":%d,"at":"2026-01-01T00:00:00.000Z","batch":[%d,%d],' % (seq, seq, seq)
    body += b'"prev":"%b","event":%b' % (earlier[-67:-3], event)
    return b'%b,"hash":"%b"}\n' % (body, hashlib.sha256(body).hexdigest().encode())


def _read(folder: Path) -> None:
    for story in Replay().stories(read_chain(folder, lambda: False)):
        assert story.request.approval_id == story.approval.request.approval_id
    with suppress(BrokenChain):
        for record in read_chain(folder, lambda: False):
            assert describe(record.event)

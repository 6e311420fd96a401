"""Finding where a recent period begins, so that the older segments need not be read."""

import re
from itertools import takewhile
from pathlib import Path

from events.moments import from_iso
from events.records import BadRecord, Head, NewerFormat, first_seq_of, open_record
from events.stored import Snapshot
from pagr.audit.chain import segments
from pagr.audit.marker import read_marker

_WORTH_SKIPPING_BYTES = 8 << 20  # Less than this is checked in a moment.
_OPENING = re.compile(rb'\{"seq":\d+,"at":"([^"]+)"')
_OPENING_BYTES = 80


def last_skippable(folder: Path, since_ms: int) -> Head | None:
    """The end of the segments that hold nothing from that time on. None to read them all.

    It goes by when each was opened, and by the snapshot that follows them. In doubt it reads more.
    """
    marker = read_marker(folder)
    pruned = marker.through.seq if marker else 0
    files = [path for path in segments(folder) if first_seq_of(path.name) > pruned]
    try:
        older = list(takewhile(lambda path: _was_opened_before(path, since_ms), files))
        while older:
            first = older.pop()
            if sum(path.stat().st_size for path in older) < _WORTH_SKIPPING_BYTES:
                break
            if head := _head_before(first, since_ms):
                return head
    except (OSError, ValueError, BadRecord, NewerFormat):
        pass  # Reading the whole log names the fault.
    return None


def _was_opened_before(segment: Path, since_ms: int) -> bool:
    with segment.open("rb", buffering=0) as file:
        opening = _OPENING.match(file.read(_OPENING_BYTES))
    return opening is not None and from_iso(opening[1].decode()) < since_ms


def _head_before(segment: Path, since_ms: int) -> Head | None:
    """None if its snapshot remembers something from the period, as after a step of the clock."""
    with segment.open("rb") as file:
        record = open_record(file.readline())
    if not isinstance(snapshot := record.event, Snapshot):
        return None
    times = [approval.request.asked_ms for approval in snapshot.approvals]
    times += [run.updated_ms for run in snapshot.runs]
    if any(at_ms >= since_ms for at_ms in times):
        return None
    return Head(first_seq_of(segment.name) - 1, record.prev)

"""Reading the whole log in order, checking the hash chain on the way."""

import os
from collections.abc import Callable, Iterator
from pathlib import Path

from events.errors import PagrError
from events.records import (
    SEGMENT_NAME,
    BadRecord,
    Head,
    NewerFormat,
    Record,
    check_follows,
    first_seq_of,
    open_record,
)
from events.stored import Snapshot

_SET_ASIDE = "If the bridge will not start, `pagr log set-aside` keeps this log and begins another."


class BrokenChain(PagrError):
    def __init__(self, seq: int, segment: Path, line: int, cause: object, hint: str) -> None:
        place = f"record {seq} ({segment.name}, line {line})"
        super().__init__(f"The log is damaged at {place}: {cause}.", hint)
        self.seq = seq


def segments(folder: Path) -> list[Path]:
    names = os.listdir(folder) if folder.exists() else []
    return [folder / name for name in sorted(filter(SEGMENT_NAME.fullmatch, names))]


def read_chain(folder: Path, is_being_written: Callable[[], bool]) -> Iterator[Record]:
    """Every record of every whole batch. Raises BrokenChain at the first that is not as written."""
    head, files = Head(), segments(folder)
    for segment in files:
        batch: list[Record] = []
        number, unfinished = 0, False
        try:
            with segment.open("rb") as lines:
                for number, line in enumerate(lines, 1):
                    if unfinished := not line.endswith(b"\n"):
                        break
                    record = open_record(line)
                    check_follows(record, head)
                    if number == 1:
                        _check_opens(segment, record)
                    head = record.head
                    batch.append(record)
                    if record.seq == record.batch[1]:
                        yield from batch
                        batch = []
            if number == 0:
                raise BadRecord("the file is empty")
        except BadRecord as cause:
            raise BrokenChain(head.seq + 1, segment, number, cause, _SET_ASIDE) from None
        except NewerFormat as cause:
            message = f"A newer Pagr wrote record {head.seq + 1} ({cause})."
            raise PagrError(message, "Upgrade Pagr.") from None
        if (batch or unfinished) and not (segment == files[-1] and is_being_written()):
            hint = (
                "`pagr up` sets an interrupted write aside." if segment == files[-1] else _SET_ASIDE
            )
            line_number = number if unfinished else number + 1
            raise BrokenChain(head.seq + 1, segment, line_number, "its write is cut short", hint)


def _check_opens(segment: Path, record: Record) -> None:
    if record.seq != first_seq_of(segment.name) or not isinstance(record.event, Snapshot):
        raise BadRecord("it is not the snapshot that opens this file")

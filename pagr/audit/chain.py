"""Reading the whole log in order, checking the hash chain on the way."""

import os
from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import BinaryIO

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
    segment_name,
    shows_later_write,
)
from events.stored import FORMAT_VERSION, Snapshot
from pagr.audit.marker import MARKER_NAME, read_marker

_SET_ASIDE = "Restore it from a backup, or run `pagr log set-aside` to keep it and begin a new log."


class BrokenChain(PagrError):
    """Nothing from record `seq` on can be vouched for."""

    state = "damaged"

    def __init__(self, seq: int, message: str, hint: str = _SET_ASIDE) -> None:
        super().__init__(message, hint)
        self.seq = seq


class TornTail(BrokenChain):
    """Only the last write is damaged, which is what a crash or a full disk leaves."""

    state = "torn"


class UnknownFormat(BrokenChain):
    state = "unknown_format"


def segments(folder: Path) -> list[Path]:
    try:
        names = os.listdir(folder)
    except FileNotFoundError:
        return []
    return [folder / name for name in sorted(filter(SEGMENT_NAME.fullmatch, names))]


def read_chain(
    folder: Path, is_being_written: Callable[[], bool], after: Head | None = None
) -> Iterator[Record]:
    """Every record of every whole batch. Raises BrokenChain at the first that is not as written.

    `after` is the end of a segment. It is taken on trust, and nothing up to it is read.
    """
    was_being_written = is_being_written()  # The bridge may finish its write and stop meanwhile.
    files = segments(folder)  # Before the marker, which a prune writes before it deletes.
    marker = read_marker(folder)
    head = marker.through if marker else Head()
    if marker:
        files = [path for path in files if first_seq_of(path.name) > head.seq]
        if not files:
            raise _missing(head, f"{MARKER_NAME} needs {segment_name(head.seq + 1)}, which is gone")
    if after and after.seq > head.seq:
        head, files = after, [path for path in files if first_seq_of(path.name) > after.seq]
    for segment in files:
        if (first := first_seq_of(segment.name)) > head.seq + 1:
            gap = f"record {head.seq + 1} is"
            if first > head.seq + 2:
                gap = f"records {head.seq + 1} to {first - 1} are"
            cause = f"{gap} missing before {segment.name} with no prune, or that file was renamed"
            raise _missing(head, cause)
        try:
            with segment.open("rb") as file:
                head = yield from _read_segment(segment, file, head, newest=segment == files[-1])
        except FileNotFoundError:
            message = f"{segment.name} was pruned or moved while the log was being read."
            raise PagrError(message, "Run the command again.") from None
        except _Unfinished as write:
            if not (was_being_written or is_being_written()):
                raise write.torn from None


class _Unfinished(Exception):
    """The newest segment stops inside a write, which a running bridge may yet finish."""

    def __init__(self, torn: TornTail) -> None:
        self.torn = torn


def _read_segment(
    segment: Path, file: BinaryIO, head: Head, newest: bool
) -> Generator[Record, None, Head]:
    batch: list[Record] = []
    number, line = 1, b""
    try:
        for line in file:
            record = open_record(line)
            check_follows(record, head)
            if number == 1:
                _check_opens(segment, record)
            batch.append(record)
            if record.batch != batch[0].batch or record.batch[0] != batch[0].seq:
                raise BadRecord("it is not part of the write that it names")
            head, number = record.head, number + 1
            if record.seq == record.batch[1]:
                yield from batch
                batch = []
        line = b""
        if batch or number == 1:
            raise BadRecord("it is missing" if batch else "the file is empty")
    except NewerFormat as cause:
        raise UnknownFormat(
            head.seq + 1,
            f"The log has an unknown format at {_place(head, segment, number)}: {cause},"
            f" where this Pagr reads format {FORMAT_VERSION}.",
            "Upgrade Pagr: a newer version probably wrote it.",
        ) from None
    except BadRecord as cause:
        seq, place = head.seq + 1, _place(head, segment, number)
        # As in recovery: a snapshot is never torn, nor is a write that another one follows.
        if not newest or number == 1 or shows_later_write(line + file.read(), seq):
            raise BrokenChain(seq, f"The log is damaged at {place}: {cause}.") from None
        torn = TornTail(
            seq,
            f"The log's last write is torn at {place}: {cause}.",
            "A crash or a full disk leaves this. `pagr up` sets that write aside and carries on.",
        )
        raise (torn if line.endswith(b"\n") else _Unfinished(torn)) from None
    return head


def _place(head: Head, segment: Path, line: int) -> str:
    return f"record {head.seq + 1} ({segment.name}, line {line})"


def _missing(head: Head, cause: str) -> BrokenChain:
    seq = head.seq + 1
    return BrokenChain(seq, f"The log is damaged at record {seq} and after: {cause}.")


def _check_opens(segment: Path, record: Record) -> None:
    if record.seq != first_seq_of(segment.name) or not isinstance(record.event, Snapshot):
        raise BadRecord("it is not the snapshot that opens this file")

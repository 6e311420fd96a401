"""Telling the gateway where the log ends, and whether it still leads on from where it last did."""

import io

import structlog
import trio

from actors.ports import Disk, InThread, inline
from events.records import (
    SEGMENT_NAME,
    BadRecord,
    Head,
    NewerFormat,
    check_follows,
    first_seq_of,
    open_record,
)
from events.wire.heads import LogHead, ReportedHead
from events.wire.reports import Ack, Heartbeat, Payload

log = structlog.get_logger()


class LogEnd:
    """It outlives each link."""

    def __init__(self, disk: Disk, in_thread: InThread = inline) -> None:
        self.synced = Head()
        self._disk = disk
        self._in_thread = in_thread

    async def follows(self, earlier: Head) -> bool:
        """May raise OSError."""
        end = self.synced
        if earlier.seq >= end.seq:
            return earlier == end
        return bool(await self._in_thread(lambda: _leads(self._disk, earlier, end)))


class HeadReports:
    """One link's. It gives no head until it knows what to say of the one that the gateway keeps."""

    def __init__(self) -> None:
        self.compared = trio.Event()
        self._end: LogEnd | None = None
        self._lacks: LogHead | None = None
        self._told: Head | None = None

    async def compare(self, end: LogEnd, kept: LogHead | None) -> None:
        try:
            if kept and not await end.follows(kept.head):
                log.warning("the log lacks the head that the gateway keeps", record=kept.seq)
                self._lacks = kept
            self._end = end
        except (OSError, NewerFormat) as error:
            log.warning("this link reports no head, since the log is unreadable", cause=str(error))
        self.compared.set()

    def riding_on(self, payload: Payload) -> ReportedHead | None:
        """An ack may cost the gateway no commit. A heartbeat makes up for any lost frame."""
        if self._end is None:
            return None
        head = self._end.synced
        is_news = head != self._told and not isinstance(payload, Ack)
        if not (is_news or isinstance(payload, Heartbeat)):
            return None
        self._told = head
        return ReportedHead(head.seq, head.hash, self._lacks)


def _leads(disk: Disk, head: Head, end: Head) -> bool:
    """Whether every link between the two is there. Earlier records are for `pagr log verify`."""
    names = sorted(filter(SEGMENT_NAME.fullmatch, disk.names()))
    begun = sum(first_seq_of(name) <= head.seq + 1 for name in names)
    for name in names[begun - 1 :] if begun else ():
        lines = io.BytesIO(disk.read(name))
        for seq, line in enumerate(lines, first_seq_of(name)):
            if seq <= head.seq:
                continue
            try:
                record = open_record(line)
                check_follows(record, head)
            except BadRecord:
                return False
            head = record.head
            if head.seq == end.seq:
                return head == end
    return False

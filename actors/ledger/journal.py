"""The log's files: recovering the newest segment, and appending to it durably."""

import hashlib
import io
from collections.abc import Sequence

from actors.ports import Disk
from events.book import Book
from events.errors import PagrError
from events.lifecycle import IllegalMove
from events.moments import to_iso
from events.records import (
    SEGMENT_NAME,
    BadRecord,
    Head,
    NewerFormat,
    Record,
    check_follows,
    first_seq_of,
    open_record,
    seal_batch,
    segment_name,
    shows_later_write,
)
from events.stored import Event, Snapshot

SEGMENT_BYTES = 2 << 20  # Start-up reads one segment, so this bounds it.


class LogDamaged(PagrError):
    def __init__(self, name: str, seq: int, cause: object) -> None:
        super().__init__(
            f"The log is damaged at record {seq} in {name}: {cause}.",
            "Restore it from a backup, or run `pagr log set-aside` to keep it and begin a new log."
            " Then run `pagr up`.",
        )


class LogTooNew(PagrError):
    def __init__(self, name: str, cause: object) -> None:
        super().__init__(f"A newer Pagr wrote the log file {name} ({cause}).", "Upgrade Pagr.")


class Journal:
    """After any OSError the files are in an unknown state, and the journal must not be used."""

    def __init__(self, disk: Disk, segment_bytes: int = SEGMENT_BYTES) -> None:
        self._disk = disk
        self._segment_bytes = segment_bytes
        self._name = ""
        self._head = Head()
        self._grown = 0  # Bytes after the segment's snapshot.

    @property
    def head(self) -> Head:
        """On disk, unless a write is under way."""
        return self._head

    async def recover(self, book: Book, now_ms: int) -> str | None:
        """Fold the newest segment into `book`. Returns the file holding a torn write, if any."""
        segments = sorted(filter(SEGMENT_NAME.fullmatch, self._disk.names()))
        if not segments:
            await self._begin_segment(book, now_ms)
            return None
        self._name = segments[-1]
        data = self._disk.read(self._name)
        last_batch, whole = self._fold(data, book)
        self._grown = whole - data.index(b"\n")
        if whole < len(data):
            digest = hashlib.sha256(data[whole:]).hexdigest()[:8]
            await self._disk.create(f"{self._torn_prefix()}{digest}.torn", data[whole:])
            self._disk.truncate(self._name, whole)
        # The last batch may never have been synced. If its sync failed, Linux keeps it readable
        # but no longer means to write it, so syncing alone would leave a hole in the log.
        self._disk.rewrite(self._name, last_batch)
        await self._disk.sync(self._name)
        # Found by name, so that a crash before the recovery is recorded does not forget it.
        torn = (name for name in self._disk.names() if name.startswith(self._torn_prefix()))
        return max(torn, default=None)

    async def append(self, events: Sequence[Event], now_ms: int) -> None:
        """Returns once the events are on disk."""
        data, self._head = seal_batch(events, self._head, to_iso(now_ms))
        self._grown += len(data)
        while data:
            data = data[self._disk.append(self._name, data) :]
        await self._disk.sync(self._name)

    async def roll_if_full(self, book: Book, now_ms: int) -> Snapshot | None:
        if self._grown < self._segment_bytes:
            return None
        return await self._begin_segment(book, now_ms)

    async def _begin_segment(self, book: Book, now_ms: int) -> Snapshot:
        snapshot = book.snapshot(now_ms)
        data, self._head = seal_batch([snapshot], self._head, to_iso(now_ms))
        self._name, self._grown = segment_name(self._head.seq), 0
        await self._disk.create(self._name, data)
        return snapshot

    def _torn_prefix(self) -> str:
        return f"{self._head.seq + 1:012}-"

    def _fold(self, data: bytes, book: Book) -> tuple[int, int]:
        """Apply every whole batch, and return where the last one starts and ends."""
        seq = first_seq_of(self._name)
        batch: list[Record] = []
        head: Head | None = None
        offset = last_batch = whole = 0
        try:
            for line in io.BytesIO(data):
                record = open_record(line)
                check_follows(record, head or Head(seq - 1, record.prev))
                if head is None and not isinstance(record.event, Snapshot):
                    raise BadRecord("the segment does not open with a snapshot")
                batch.append(record)
                head, offset, seq = record.head, offset + len(line), seq + 1
                if record.seq == record.batch[1]:
                    for member in batch:
                        book.apply(member.event)
                    batch, last_batch, whole, self._head = [], whole, offset, head
        except BadRecord as cause:
            # A write starts only after the one before it is synced, so only the last can be torn.
            if not whole or shows_later_write(data[offset:], seq):
                raise LogDamaged(self._name, seq, cause) from None
        except IllegalMove as cause:
            raise LogDamaged(self._name, seq - 1, cause) from None
        except NewerFormat as cause:
            raise LogTooNew(self._name, cause) from None
        if not whole:
            raise LogDamaged(self._name, seq, "the file is empty")
        return last_batch, whole

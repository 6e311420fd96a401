"""What replay must keep about finished approvals, kept out of memory."""

import heapq
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

import msgspec

from events.errors import PagrError
from pagr.audit.story import Story

_STORIES_IN_MEMORY = 2000
_IDS_IN_MEMORY = 10_000
_SIEVE_BYTES = 1 << 20

_decode = msgspec.json.Decoder(Story).decode


class FinishedStories:
    """Finished stories wait here for older ones, and every finished id is remembered.

    One approval that stays open holds up all that follow it, so the queue overflows to disk.
    """

    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._waiting: list[tuple[int, Story]] = []
        self._first_spilled: int | None = None
        self._ids: set[str] = set()
        # Two bits for each id. Few new ids find both set, so few cost a query.
        self._sieve = bytearray(_SIEVE_BYTES)

    def put(self, position: int, story: Story) -> None:
        approval_id = story.approval.request.approval_id
        place, bits = _in_sieve(approval_id)
        self._sieve[place] |= bits
        self._ids.add(approval_id)
        if len(self._ids) > _IDS_IN_MEMORY:  # In order, so that each page is visited once.
            self._insert("INSERT OR IGNORE INTO ids VALUES (?)", zip(sorted(self._ids)))
            self._ids.clear()
        heapq.heappush(self._waiting, (position, story))
        if len(self._waiting) > _STORIES_IN_MEMORY:
            self._spill()

    def has_seen(self, approval_id: str) -> bool:
        place, bits = _in_sieve(approval_id)
        if self._sieve[place] & bits != bits:
            return False
        query = "SELECT 1 FROM ids WHERE id = ?"
        return approval_id in self._ids or bool(self._run(query, approval_id))

    def take_before(self, limit: int) -> Iterator[Story]:
        """In order of position."""
        if self._first_spilled is not None and self._first_spilled < limit:
            self._spill()
            while self._first_spilled is not None and self._first_spilled < limit:
                query = "SELECT * FROM stories WHERE position < ? ORDER BY position LIMIT 100"
                rows = self._run(query, limit)
                self._run("DELETE FROM stories WHERE position <= ?", rows[-1][0])
                self._note_first_spilled()
                yield from (_decode(row[1]) for row in rows)
        while self._waiting and self._waiting[0][0] < limit:
            yield heapq.heappop(self._waiting)[1]

    def close(self) -> None:
        if self._database:
            self._database.close()
            self._database = None

    def _spill(self) -> None:
        rows = ((position, msgspec.json.encode(story)) for position, story in self._waiting)
        self._insert("INSERT INTO stories VALUES (?, ?)", rows)
        self._waiting = []
        self._note_first_spilled()

    def _note_first_spilled(self) -> None:
        self._first_spilled = self._run("SELECT min(position) FROM stories")[0][0]

    def _run(self, query: str, *values: object) -> list[sqlite3.Row]:
        with self._opened() as database:
            return database.execute(query, values).fetchall()

    def _insert(self, query: str, rows: Iterable[tuple[object, ...]]) -> None:
        with self._opened() as database:
            database.executemany(query, rows)

    @contextmanager
    def _opened(self) -> Iterator[sqlite3.Connection]:
        try:
            if self._database is None:
                # No name: a private file, already unlinked, made only if the cache overflows.
                self._database = sqlite3.connect("")
                self._database.executescript(
                    "PRAGMA journal_mode = OFF;"
                    "CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID;"
                    "CREATE TABLE stories (position INTEGER PRIMARY KEY, story BLOB);"
                )
            yield self._database
        except sqlite3.Error as error:
            message = f"Replay could not use its temporary file: {error}."
            raise PagrError(message, "Set TMPDIR to a folder with free space.") from None


def _in_sieve(approval_id: str) -> tuple[int, int]:
    digest = hash(approval_id)
    return (digest >> 6) % _SIEVE_BYTES, 1 << (digest & 7) | 1 << (digest >> 3 & 7)

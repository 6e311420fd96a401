"""What replay must keep about finished approvals, kept out of memory."""

import heapq
import sqlite3
from collections.abc import Iterator

import msgspec

from events.errors import PagrError
from pagr.audit.story import Story

_STORIES_IN_MEMORY = 2000

_decode = msgspec.json.Decoder(Story).decode


class FinishedStories:
    """Finished stories wait here for older ones, and every finished id is remembered.

    One approval that stays open holds up all that follow it, so the queue overflows to disk.
    """

    def __init__(self) -> None:
        self._database: sqlite3.Connection | None = None
        self._waiting: list[tuple[int, Story]] = []
        self._first_spilled: int | None = None

    def put(self, position: int, story: Story) -> None:
        self._run("INSERT OR IGNORE INTO ids VALUES (?)", story.request.approval_id)
        heapq.heappush(self._waiting, (position, story))
        if len(self._waiting) > _STORIES_IN_MEMORY:
            self._spill()

    def has_seen(self, approval_id: str) -> bool:
        if self._database is None:
            return False
        return bool(self._run("SELECT 1 FROM ids WHERE id = ?", approval_id))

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
        for position, story in self._waiting:
            self._run("INSERT INTO stories VALUES (?, ?)", position, msgspec.json.encode(story))
        self._waiting = []
        self._note_first_spilled()

    def _note_first_spilled(self) -> None:
        self._first_spilled = self._run("SELECT min(position) FROM stories")[0][0]

    def _run(self, query: str, *values: object) -> list[sqlite3.Row]:
        try:
            if self._database is None:
                # No name: a private file, already unlinked, made only if the cache overflows.
                self._database = sqlite3.connect("")
                self._database.executescript(
                    "PRAGMA journal_mode = OFF;"
                    "CREATE TABLE ids (id TEXT PRIMARY KEY) WITHOUT ROWID;"
                    "CREATE TABLE stories (position INTEGER PRIMARY KEY, story BLOB);"
                )
            return self._database.execute(query, values).fetchall()
        except sqlite3.Error as error:
            message = f"Replay could not use its temporary file: {error}."
            raise PagrError(message, "Set TMPDIR to a folder with free space.") from None

"""Messages other than prompts that each channel has yet to send."""

import sqlite3
from typing import NamedTuple

import msgspec

from pagr.gateway.conversation.model import Text

_LIFE_MS = 3_600_000  # Older news would only confuse.
_MOST_QUEUED = 1000


class Note(NamedTuple):
    id: int
    text: Text
    parts_sent: int
    session_id: str | None  # The run that it is about, which a reply to it instructs.


class Notes:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, channel: str, text: Text, now_ms: int, session_id: str | None) -> None:
        """Does nothing if the channel has been removed. The oldest make way in a flood."""
        self._db.execute(
            "INSERT INTO notes (channel, text, until_ms, session_id)"
            " SELECT kind, ?, ?, ? FROM channels WHERE kind = ?",
            (msgspec.json.encode(text).decode(), now_ms + _LIFE_MS, session_id, channel),
        )
        self._db.execute(
            "DELETE FROM notes WHERE channel = ?1 AND (until_ms <= ?2 OR id <="
            " (SELECT id FROM notes WHERE channel = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?3))",
            (channel, now_ms, _MOST_QUEUED),
        )

    def next(self, channel: str, now_ms: int) -> Note | None:
        row = self._db.execute(
            "SELECT id, text, parts_sent, session_id FROM notes WHERE channel = ? AND until_ms > ?"
            " ORDER BY id LIMIT 1",
            (channel, now_ms),
        ).fetchone()
        return Note(row[0], msgspec.json.decode(row[1], type=Text), *row[2:]) if row else None

    def count_part(self, note_id: int) -> None:
        self._db.execute("UPDATE notes SET parts_sent = parts_sent + 1 WHERE id = ?", (note_id,))

    def drop(self, note_id: int) -> None:
        self._db.execute("DELETE FROM notes WHERE id = ?", (note_id,))

    def clear(self, channel: str) -> None:
        self._db.execute("DELETE FROM notes WHERE channel = ?", (channel,))

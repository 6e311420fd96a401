"""Messages other than prompts that each channel has yet to send."""

from typing import NamedTuple

import msgspec

from pagr.gateway.conversation.model import Text
from pagr.gateway.store.connections import Queries

_LIFE_MS = 3_600_000  # Older news would only confuse.
_MOST_QUEUED = 1000


class Handling(NamedTuple):
    topic: str | None = None  # A newer note on the same topic takes its place.
    urgent: bool = False  # An answer waits on it.
    listing_at: int | None = None  # Before this span goes what is waiting when it is sent.


ORDINARY = Handling()


class Note(NamedTuple):
    id: int
    text: Text
    parts_sent: int
    session_id: str | None  # The run that it is about, which a reply to it instructs.
    urgent: bool = False
    listing_at: int | None = None
    topic: str | None = None


class Notes:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add(
        self,
        channel: str,
        text: Text,
        now_ms: int,
        session_id: str | None,
        handling: Handling = ORDINARY,
    ) -> None:
        """Does nothing if the channel has been removed. The oldest make way in a flood."""
        encoded = msgspec.json.encode(text).decode()
        self._db.execute(
            "DELETE FROM notes WHERE channel = ? AND NOT parts_sent"
            " AND (topic = ? OR text = ? AND session_id IS ?)",
            (channel, handling.topic, encoded, session_id),
        )
        self._db.execute(
            "INSERT INTO notes (channel, text, until_ms, session_id, topic, urgent, listing_at)"
            " SELECT kind, ?, ?, ?, ?, ?, ? FROM channels WHERE kind = ?",
            (encoded, now_ms + _LIFE_MS, session_id, *handling, channel),
        )
        self._db.execute(
            "DELETE FROM notes WHERE channel = ?1 AND (until_ms <= ?2 OR id <="
            " (SELECT id FROM notes WHERE channel = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?3))",
            (channel, now_ms, _MOST_QUEUED),
        )

    def next(self, channel: str, now_ms: int) -> Note | None:
        """One that is partly sent, so that parts never interleave. Otherwise the urgent first."""
        row = self._db.execute(
            f"SELECT {', '.join(Note._fields)} FROM notes WHERE channel = ? AND until_ms > ?"
            " ORDER BY parts_sent DESC, urgent DESC, id LIMIT 1",
            (channel, now_ms),
        ).fetchone()
        return Note(row[0], msgspec.json.decode(row[1], type=Text), *row[2:]) if row else None

    def count_part(self, note_id: int, whole: Text) -> None:
        """Its further parts must come from the same text."""
        self._db.execute(
            "UPDATE notes SET parts_sent = parts_sent + 1, text = ?, listing_at = NULL"
            " WHERE id = ?",
            (msgspec.json.encode(whole).decode(), note_id),
        )

    def withdraw(self, channel: str, topic: str) -> None:
        query = "DELETE FROM notes WHERE channel = ? AND topic = ? AND NOT parts_sent"
        self._db.execute(query, (channel, topic))

    def drop(self, note_id: int) -> None:
        self._db.execute("DELETE FROM notes WHERE id = ?", (note_id,))

    def clear(self, channel: str) -> None:
        self._db.execute("DELETE FROM notes WHERE channel = ?", (channel,))

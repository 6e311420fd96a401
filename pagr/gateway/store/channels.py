"""Each channel's configuration, its person, and what has been heard on it."""

import sqlite3
from typing import NamedTuple

import msgspec

from pagr.gateway.conversation.model import Question
from pagr.gateway.runs.dialogue import Draft


class ChannelRecord(NamedTuple):
    kind: str
    config: str  # JSON in the channel's own shape.
    person: str | None = None
    link_code: str | None = None
    link_until_ms: int | None = None
    cursor: str | None = None
    linked_ms: int = 0  # By the service's clock. What was said before then is history.
    opted_out: bool = False


_COLUMNS = ", ".join(ChannelRecord._fields)


class Channels:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def all(self) -> list[ChannelRecord]:
        rows = self._db.execute(f"SELECT {_COLUMNS} FROM channels ORDER BY kind")
        return [ChannelRecord(*row) for row in rows]

    def linked(self) -> list[str]:
        return [channel.kind for channel in self.all() if channel.person]

    def find(self, kind: str) -> ChannelRecord | None:
        return next((channel for channel in self.all() if channel.kind == kind), None)

    def offer_link(self, kind: str, config: str, code: str, until_ms: int) -> None:
        """With the same configuration, whoever is linked stays linked until the code is used."""
        self._db.execute("DELETE FROM channels WHERE kind = ? AND config != ?", (kind, config))
        self._db.execute(
            "INSERT INTO channels (kind, config, link_code, link_until_ms) VALUES (?, ?, ?, ?)"
            " ON CONFLICT DO UPDATE"
            " SET link_code = excluded.link_code, link_until_ms = excluded.link_until_ms",
            (kind, config, code, until_ms),
        )

    def link(self, kind: str, person: str, service_ms: int = 0) -> None:
        self._db.execute(
            "UPDATE channels SET person = ?, linked_ms = ?, opted_out = 0, link_code = NULL,"
            " question = NULL, draft = NULL WHERE kind = ?",
            (person, service_ms, kind),
        )

    def set_opted_out(self, kind: str, opted_out: bool) -> None:
        self._db.execute("UPDATE channels SET opted_out = ? WHERE kind = ?", (opted_out, kind))

    def remove(self, kind: str) -> None:
        self._db.execute("DELETE FROM channels WHERE kind = ?", (kind,))

    def set_cursor(self, kind: str, cursor: str | None) -> None:
        self._db.execute("UPDATE channels SET cursor = ? WHERE kind = ?", (cursor, kind))

    def is_new_message(self, kind: str, message_id: str) -> bool:
        """True only the first time."""
        query = "INSERT OR IGNORE INTO inbox VALUES (?, ?)"
        return self._db.execute(query, (kind, message_id)).rowcount == 1

    def question(self, kind: str) -> Question | None:
        row = self._db.execute("SELECT question FROM channels WHERE kind = ?", (kind,)).fetchone()
        return msgspec.json.decode(row[0], type=Question) if row and row[0] else None

    def set_question(self, kind: str, question: Question | None) -> None:
        text = msgspec.json.encode(question).decode() if question else None
        self._db.execute("UPDATE channels SET question = ? WHERE kind = ?", (text, kind))

    def draft(self, kind: str) -> Draft | None:
        row = self._db.execute("SELECT draft FROM channels WHERE kind = ?", (kind,)).fetchone()
        return msgspec.json.decode(row[0], type=Draft) if row and row[0] else None

    def set_draft(self, kind: str, draft: Draft | None) -> None:
        text = msgspec.json.encode(draft).decode() if draft else None
        self._db.execute("UPDATE channels SET draft = ? WHERE kind = ?", (text, kind))

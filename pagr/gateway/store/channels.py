"""Each channel's configuration, its person, and what has been heard on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

import msgspec

from pagr.gateway.conversation.awaiting import Awaiting, Draft, WhichOne
from pagr.gateway.store.connections import Queries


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

_decode_awaiting = msgspec.json.Decoder(Awaiting).decode


class Channels:
    def __init__(self, db: Queries) -> None:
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
            "UPDATE channels SET person = ?, linked_ms = ?, opted_out = 0, link_code = NULL"
            " WHERE kind = ?",
            (person, service_ms, kind),
        )
        self.set_awaiting(kind, None)

    def set_opted_out(self, kind: str, opted_out: bool) -> None:
        self._db.execute("UPDATE channels SET opted_out = ? WHERE kind = ?", (opted_out, kind))

    def remove(self, kind: str) -> None:
        self._db.execute("DELETE FROM channels WHERE kind = ?", (kind,))

    def set_cursor(self, kind: str, cursor: str | None) -> None:
        self._db.execute("UPDATE channels SET cursor = ? WHERE kind = ?", (cursor, kind))

    def was_heard(self, kind: str, message_id: str) -> bool:
        query = "SELECT 1 FROM inbox WHERE channel = ? AND message_id = ?"
        return self._db.execute(query, (kind, message_id)).fetchone() is not None

    def is_new_message(self, kind: str, message_id: str) -> bool:
        """True only the first time."""
        query = "INSERT OR IGNORE INTO inbox (channel, message_id) VALUES (?, ?)"
        return self._db.execute(query, (kind, message_id)).rowcount == 1

    def awaiting(self, kind: str) -> Awaiting:
        """Only a released gateway fills `draft` and `question`, which it can after a migration."""
        query = "SELECT draft, question, awaiting FROM channels WHERE kind = ?"
        draft, question, tagged = self._db.execute(query, (kind,)).fetchone() or (None,) * 3
        if draft:
            return msgspec.json.decode(draft, type=Draft)
        if question:
            return msgspec.json.decode(question, type=WhichOne)
        state: Awaiting = _decode_awaiting(tagged or "null")
        return state

    def set_awaiting(self, kind: str, state: Awaiting) -> None:
        query = "UPDATE channels SET awaiting = ?, draft = NULL, question = NULL WHERE kind = ?"
        self._db.execute(query, (msgspec.json.encode(state).decode() if state else None, kind))

    @contextmanager
    def savepoint(self) -> Iterator[None]:
        """Within a transaction: an error undoes all that was written inside, and no more."""
        self._db.execute("SAVEPOINT message")
        try:
            yield
        except Exception:
            if self._db.in_transaction:  # After some faults SQLite has undone everything itself.
                self._db.execute("ROLLBACK TO message")
                self._db.execute("RELEASE message")
            raise
        self._db.execute("RELEASE message")

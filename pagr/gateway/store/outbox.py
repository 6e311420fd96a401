"""What each channel has to send, and which prompts it has sent."""

import sqlite3

import msgspec

from pagr.gateway.conversation.model import Request, Shown, Text
from pagr.gateway.store.approvals import REQUEST_COLUMNS, request_from

_JOINED = "prompts JOIN approvals ON id = approval_id"


class Outbox:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add_note(self, channel: str, text: Text) -> None:
        """Does nothing if the channel has been removed."""
        self._db.execute(
            "INSERT INTO notes (channel, text) SELECT kind, ? FROM channels WHERE kind = ?",
            (msgspec.json.encode(text).decode(), channel),
        )

    def next_note(self, channel: str) -> tuple[int, Text] | None:
        query = "SELECT id, text FROM notes WHERE channel = ? ORDER BY id LIMIT 1"
        row = self._db.execute(query, (channel,)).fetchone()
        return (row[0], msgspec.json.decode(row[1], type=Text)) if row else None

    def drop_note(self, note_id: int) -> None:
        self._db.execute("DELETE FROM notes WHERE id = ?", (note_id,))

    def add_prompt(self, channel: str, approval_id: str, due_ms: int) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO prompts (channel, approval_id, due_ms) VALUES (?, ?, ?)",
            (channel, approval_id, due_ms),
        )

    def next_prompt(self, channel: str, now_ms: int) -> Request | None:
        row = self._db.execute(
            f"SELECT {REQUEST_COLUMNS} FROM {_JOINED}"
            " WHERE channel = ? AND due_ms <= ? AND ends_ms > ?"
            " ORDER BY tier DESC, prompts.rowid LIMIT 1",
            (channel, now_ms, now_ms),
        ).fetchone()
        return request_from(row) if row else None

    def next_due_ms(self, channel: str, now_ms: int) -> int | None:
        query = "SELECT min(due_ms) FROM prompts WHERE channel = ? AND due_ms > ?"
        due_ms: int | None = self._db.execute(query, (channel, now_ms)).fetchone()[0]
        return due_ms

    def mark_tried(self, channel: str, approval_id: str, change: int = 1) -> None:
        """Counts the sends that may have reached the person."""
        self._set(channel, approval_id, "tried = tried + ?", change)

    def was_tried(self, channel: str, approval_id: str) -> bool:
        query = "SELECT 1 FROM prompts WHERE channel = ? AND approval_id = ? AND tried"
        return self._db.execute(query, (channel, approval_id)).fetchone() is not None

    def mark_sent(
        self, channel: str, approval_id: str, ref: str, sent_ms: int, service_ms: int
    ) -> None:
        changes = "due_ms = NULL, ref = ?, sent_ms = ?, service_ms = ?"
        self._set(channel, approval_id, changes, ref, sent_ms, service_ms)

    def give_up(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "due_ms = NULL")

    def mark_replied(self, channel: str, approval_id: str, position: int) -> None:
        self._set(channel, approval_id, "replied = max(ifnull(replied, 0), ?)", position)

    def mark_unreplied(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "replied = NULL")

    def mark_ended(self, approval_id: str) -> None:
        """Unsent copies are called off, and sent ones are due an edit."""
        query = "UPDATE prompts SET due_ms = NULL, stale = 1 WHERE approval_id = ?"
        self._db.execute(query + " AND tried", (approval_id,))
        self._db.execute("DELETE FROM prompts WHERE approval_id = ? AND NOT tried", (approval_id,))

    def next_stale(self, channel: str) -> Shown | None:
        return next(iter(self._shown("channel = ? AND stale AND ref NOT NULL", channel)), None)

    def mark_fresh(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "stale = 0")

    def shown(self, channel: str, since_ms: int, quoted: str | None) -> list[Shown]:
        """The prompts that were still open at `since_ms`, and the one that a reply quotes."""
        recent = "SELECT id FROM approvals WHERE code IS NOT NULL AND ends_ms > ?"
        by_ref = "SELECT approval_id FROM prompts WHERE channel = ? AND ref = ?"
        condition = f"+channel = ? AND tried AND approval_id IN ({recent} UNION {by_ref})"
        return self._shown(condition, channel, since_ms, channel, quoted)

    def clear(self, channel: str) -> None:
        self._db.execute("DELETE FROM prompts WHERE channel = ?", (channel,))
        self._db.execute("DELETE FROM notes WHERE channel = ?", (channel,))

    def _shown(self, condition: str, *values: object) -> list[Shown]:
        rows = self._db.execute(
            f"SELECT ref, sent_ms, service_ms, replied, tried, {REQUEST_COLUMNS} FROM {_JOINED}"
            f" WHERE {condition} ORDER BY sent_ms, prompts.rowid",
            values,
        )
        return [Shown(request_from(row[5:]), *row[:5]) for row in rows]

    def _set(self, channel: str, approval_id: str, changes: str, *values: object) -> None:
        query = f"UPDATE prompts SET {changes} WHERE channel = ? AND approval_id = ?"
        self._db.execute(query, (*values, channel, approval_id))

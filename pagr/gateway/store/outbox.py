"""The prompts that each channel has to send, has sent, and has to edit."""

import sqlite3
from typing import NamedTuple

from pagr.gateway.conversation.model import Request, Shown
from pagr.gateway.store.approvals import REQUEST_COLUMNS, request_from

_JOINED = "prompts JOIN approvals ON id = approval_id"
_LAPSE_MS = 5000  # After its deadline, a bridge has this long to say how a request ended.


class Unsent(NamedTuple):
    request: Request
    parts_sent: int
    in_doubt: bool  # The next part has been tried, and may have arrived.


class Outbox:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add_prompt(self, channel: str, approval_id: str, due_ms: int) -> None:
        self._db.execute(
            "INSERT OR IGNORE INTO prompts (channel, approval_id, due_ms) VALUES (?, ?, ?)",
            (channel, approval_id, due_ms),
        )

    def next_prompt(self, channel: str, now_ms: int, undelayed: bool) -> Unsent | None:
        """One that is partly sent, so that parts never interleave. Otherwise Tier C first."""
        row = self._db.execute(
            f"SELECT part_refs, in_doubt, {REQUEST_COLUMNS} FROM {_JOINED}"
            " WHERE channel = ?1 AND due_ms NOT NULL AND (due_ms <= ?2 OR ?3 OR tried)"
            " AND +ends_ms > ?2 ORDER BY part_refs = '', tier DESC, prompts.rowid LIMIT 1",
            (channel, now_ms, undelayed),
        ).fetchone()
        return Unsent(request_from(row[2:]), len(row[0].split()), bool(row[1])) if row else None

    def next_due_ms(self, channel: str, now_ms: int) -> int | None:
        query = "SELECT min(due_ms) FROM prompts WHERE channel = ? AND due_ms > ?"
        due_ms: int | None = self._db.execute(query, (channel, now_ms)).fetchone()[0]
        return due_ms

    def mark_trying(self, channel: str, approval_id: str) -> None:
        """`tried` counts the sends that may have reached the person."""
        self._set(channel, approval_id, "tried = tried + 1, in_doubt = in_doubt + 1")

    def mark_not_sent(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "tried = tried - 1, in_doubt = in_doubt - 1")

    def mark_part_sent(self, channel: str, approval_id: str, ref: str) -> None:
        self._set(channel, approval_id, "part_refs = part_refs || ?, in_doubt = 0", f" {ref} ")

    def mark_sent(
        self, channel: str, request: Request, ref: str, sent_ms: int, service_ms: int
    ) -> None:
        """Its last part has gone, so now it can be answered."""
        changes = (
            "due_ms = NULL, ref = ?, sent_ms = ?, service_ms = ?, edit_ms = ifnull(edit_ms, ?)"
        )
        lapse_ms = request.ends_ms + _LAPSE_MS
        self._set(channel, request.id, changes, ref, sent_ms, service_ms, lapse_ms)

    def mark_undelivered(self, channel: str, ref: str) -> None:
        """With any part lost, it cannot be answered here."""
        self._db.execute(
            "UPDATE prompts SET due_ms = NULL, ref = NULL, sent_ms = NULL, service_ms = NULL"
            " WHERE +channel = ? AND instr(part_refs, ?) AND approval_id IN"
            " (SELECT id FROM approvals WHERE outcome IS NULL)",
            (channel, f" {ref} "),
        )

    def give_up(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "due_ms = NULL")

    def mark_replied(self, channel: str, approval_id: str, position: int) -> None:
        self._set(channel, approval_id, "replied = max(ifnull(replied, 0), ?)", position)

    def mark_unreplied(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "replied = NULL")

    def mark_ended(self, approval_id: str, edit_ms: int) -> None:
        """Unsent copies are called off, and sent ones are due an edit."""
        query = "UPDATE prompts SET due_ms = NULL, edit_ms = ? WHERE approval_id = ? AND tried"
        self._db.execute(query, (edit_ms, approval_id))
        self._db.execute("DELETE FROM prompts WHERE approval_id = ? AND NOT tried", (approval_id,))

    def next_edit(self, channel: str) -> tuple[int, Shown] | None:
        """The soonest, with the time when it is due."""
        row = self._db.execute(
            "SELECT edit_ms, approval_id FROM prompts"
            " WHERE channel = ? AND edit_ms NOT NULL AND +ref NOT NULL ORDER BY edit_ms LIMIT 1",
            (channel,),
        ).fetchone()
        found = row and self._shown("channel = ? AND approval_id = ?", channel, row[1])
        return (row[0], found[0]) if found else None

    def mark_edited(self, channel: str, approval_id: str) -> None:
        self._set(channel, approval_id, "edit_ms = NULL")

    def shown(
        self, channel: str, since_ms: int, quoted: str | None, code: int | None = None
    ) -> list[Shown]:
        """The one that a reply quotes, and those still open at `since_ms`, if with that `code`."""
        recent = "SELECT id FROM approvals WHERE code = ifnull(?, code) AND ends_ms > ?"
        by_ref = "SELECT approval_id FROM prompts WHERE channel = ? AND ref = ?"
        condition = f"+channel = ? AND tried AND approval_id IN ({recent} UNION {by_ref})"
        return self._shown(condition, channel, code, since_ms, channel, quoted)

    def was_offered(self, channel: str, approval_id: str) -> bool:
        return bool(self._shown("channel = ? AND approval_id = ? AND tried", channel, approval_id))

    def clear(self, channel: str) -> None:
        self._db.execute("DELETE FROM prompts WHERE channel = ?", (channel,))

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

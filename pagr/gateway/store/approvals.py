"""The approvals that bridges have announced, and the answers on their way back."""

import sqlite3
from collections.abc import Sequence
from itertools import chain, count
from typing import Any, NamedTuple

import msgspec

from events.base import Decision, Receipt, RemoteRoute, Value
from events.wire.reports import Prompt
from pagr.gateway.conversation.model import Request

REQUEST_COLUMNS = ", ".join(Request._fields)

CODE_REST_MS = 3_600_000  # A number is not used again while a reply might still name it.
_SHORT_CODES = 99

_decode_prompt = msgspec.json.Decoder(Prompt).decode


class SentAnswer(NamedTuple):
    approval_id: str
    idempotency_key: str
    decision: Decision
    via: RemoteRoute
    channel: str | None
    message: str | None
    acked: bool = False


def request_from(row: Sequence[Any]) -> Request:
    fields = dict(zip(Request._fields, row, strict=True))
    fields["prompt"] = _decode_prompt(fields["prompt"])
    fields["receipt"] = fields["receipt"] and msgspec.json.decode(fields["receipt"], type=Receipt)
    return Request(**fields)


class Approvals:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def find(self, approval_id: str) -> Request | None:
        return next(iter(self._select("id = ?", approval_id)), None)

    def unresolved(self, device_id: str) -> list[Request]:
        return self._select("device_id = ? AND outcome IS NULL", device_id)

    def textable(self, now_ms: int) -> list[Request]:
        return self._select("code IS NOT NULL AND ends_ms > ? AND outcome IS NULL", now_ms)

    def current(self, now_ms: int, since_ms: int, most: int) -> list[Request]:
        """What is pending, oldest first, and what a person was asked and has only just ended."""
        query = (
            f"SELECT {REQUEST_COLUMNS} FROM approvals INDEXED BY approvals_by_end"
            " WHERE ends_ms > ? AND (ends_ms > ? OR ends_ms > seen_ms)"
            " ORDER BY ends_ms <= ?, rowid LIMIT ?"
        )
        found = map(request_from, self._db.execute(query, (since_ms, now_ms, now_ms, most)))
        return sorted(found, key=lambda request: request.seen_ms)

    def count_pending(self, now_ms: int) -> int:
        query = "SELECT count(*) FROM approvals WHERE ends_ms > ? AND outcome IS NULL"
        return int(self._db.execute(query, (now_ms,)).fetchone()[0])

    def ended(self, now_ms: int, before: str | None, most: int) -> list[Request]:
        """Newest first, from just after the approval `before`."""
        query = (
            f"SELECT {REQUEST_COLUMNS} FROM approvals WHERE (outcome NOT NULL OR +ends_ms <= ?)"
            " AND rowid < ifnull((SELECT rowid FROM approvals WHERE id = ?), 1 << 62)"
            " ORDER BY rowid DESC LIMIT ?"
        )
        return [request_from(row) for row in self._db.execute(query, (now_ms, before, most))]

    def save(self, request: Request) -> None:
        row = [
            msgspec.json.encode(value).decode() if isinstance(value, Value) else value
            for value in request
        ]
        self._db.execute(
            f"INSERT INTO approvals (id, tier, {REQUEST_COLUMNS})"
            f" VALUES (?, ?{', ?' * len(row)}) ON CONFLICT DO UPDATE SET"
            " ends_ms = excluded.ends_ms, outcome = excluded.outcome,"
            " decided_by = excluded.decided_by, delivery = excluded.delivery,"
            " receipt = excluded.receipt",
            (request.id, request.prompt.tier, *row),
        )

    def next_code(self, now_ms: int) -> int:
        """Counts up from the last, wraps at 99, and grows only when all of those are resting.

        It never starts over after a quiet spell: "yes 1" may be meant for last night's request.
        """
        rows = self._db.execute(
            "SELECT code FROM approvals INDEXED BY approvals_coded"
            " WHERE code IS NOT NULL AND ends_ms > ?",
            (now_ms - CODE_REST_MS,),
        )
        taken = {code for (code,) in rows}
        (last,) = self._db.execute("SELECT last_code FROM gateway").fetchone()
        candidates = chain(range(last + 1, _SHORT_CODES + 1), count(1))
        code = next(code for code in candidates if code not in taken)
        self._db.execute("UPDATE gateway SET last_code = ?", (code,))
        return code

    def answer(self, approval_id: str) -> SentAnswer | None:
        query = "SELECT * FROM answers WHERE approval_id = ?"
        row = self._db.execute(query, (approval_id,)).fetchone()
        return SentAnswer(*row) if row else None

    def unacked_answers(self, device_id: str) -> list[SentAnswer]:
        rows = self._db.execute(
            "SELECT answers.* FROM answers CROSS JOIN approvals ON id = approval_id"
            " WHERE NOT acked AND device_id = ?",
            (device_id,),
        )
        return [SentAnswer(*row) for row in rows]

    def save_answer(self, answer: SentAnswer) -> None:
        self._db.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", answer)

    def drop_answer(self, approval_id: str) -> None:
        self._db.execute("DELETE FROM answers WHERE approval_id = ?", (approval_id,))

    def _select(self, condition: str, *values: object) -> list[Request]:
        query = f"SELECT {REQUEST_COLUMNS} FROM approvals WHERE {condition} ORDER BY seen_ms, code"
        return [request_from(row) for row in self._db.execute(query, values)]

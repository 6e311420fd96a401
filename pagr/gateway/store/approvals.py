"""The approvals that bridges have announced, and the answers on their way back."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import msgspec

from events.base import Receipt, RemoteRoute, Value
from events.inquiries import Selections
from events.wire.reports import ListedRule, Prompt
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.connections import Queries

REQUEST_COLUMNS = ", ".join(Request._fields)

CODE_REST_MS = 3_600_000  # A number is not used again while a reply might still name it.
_SHORT_CODES = 99

_decode_prompt = msgspec.json.Decoder(Prompt).decode
_decode_rules = msgspec.json.Decoder(tuple[ListedRule, ...]).decode
decode_selections = msgspec.json.Decoder(Selections).decode

_ANSWER_COLUMNS = "answers.*, ifnull(given, '[]')"
_WITH_SELECTIONS = "LEFT JOIN answer_selections USING (approval_id)"


class SentAnswer(NamedTuple):
    approval_id: str
    idempotency_key: str
    decision: str  # The id of an option.
    via: RemoteRoute
    channel: str | None
    message: str | None
    acked: bool = False
    selections: Selections = ()


def _answer_from(row: Sequence[Any]) -> SentAnswer:
    return SentAnswer(*row[:-1])._replace(selections=decode_selections(row[-1]))


def request_from(row: Sequence[Any]) -> Request:
    fields = dict(zip(Request._fields, row, strict=True))
    fields["prompt"] = _decode_prompt(fields["prompt"])
    fields["receipt"] = fields["receipt"] and msgspec.json.decode(fields["receipt"], type=Receipt)
    fields["rules"] = _decode_rules(fields["rules"])
    fields["selections"] = decode_selections(fields["selections"])
    return Request(**fields)


class Approvals:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def find(self, approval_id: str) -> Request | None:
        return next(iter(self._select("id = ?", approval_id)), None)

    def unresolved(self, device_id: str) -> list[Request]:
        return self._select("device_id = ? AND outcome IS NULL", device_id)

    def any_pending(self, device_id: str, at_ms: int) -> bool:
        query = "SELECT 1 FROM approvals WHERE device_id = ? AND outcome IS NULL AND ends_ms > ?"
        return self._db.execute(query, (device_id, at_ms)).fetchone() is not None

    def textable(self, now_ms: int) -> list[Request]:
        return self._select("code IS NOT NULL AND ends_ms > ? AND outcome IS NULL", now_ms)

    def current(self, now_ms: int, since_ms: int, most: int) -> list[Request]:
        """What is pending, oldest first, and what a person was asked and has only just ended.

        Where there are too many, the lowest tier is left out first.
        """
        query = (
            f"SELECT {REQUEST_COLUMNS} FROM approvals INDEXED BY approvals_by_end"
            " WHERE ends_ms > ? AND (ends_ms > ? OR ends_ms > seen_ms)"
            " ORDER BY ends_ms <= ?, tier DESC, rowid LIMIT ?"
        )
        found = map(request_from, self._db.execute(query, (since_ms, now_ms, now_ms, most)))
        return sorted(found, key=lambda request: request.seen_ms)

    def count_pending(self, now_ms: int) -> int:
        query = "SELECT count(*) FROM approvals WHERE ends_ms > ? AND outcome IS NULL"
        return int(self._db.execute(query, (now_ms,)).fetchone()[0])

    def change_cause(self, device_id: str, project_id: str, old: str, new: str) -> None:
        self._db.execute(
            "UPDATE approvals SET cause = ? WHERE cause = ? AND device_id = ?"
            " AND json_extract(prompt, '$.projectId') = ?",
            (new, old, device_id, project_id),
        )

    def save(self, request: Request) -> None:
        row = [
            msgspec.json.encode(value).decode() if isinstance(value, Value | tuple) else value
            for value in request
        ]
        self._db.execute(
            f"INSERT INTO approvals (id, tier, {REQUEST_COLUMNS})"
            f" VALUES (?, ?{', ?' * len(row)}) ON CONFLICT DO UPDATE SET"
            " ends_ms = excluded.ends_ms, outcome = excluded.outcome,"
            " decided_by = excluded.decided_by, delivery = excluded.delivery,"
            " receipt = excluded.receipt, cause = excluded.cause, device_id = excluded.device_id,"
            " rules = excluded.rules, selections = excluded.selections",
            (request.id, request.prompt.tier, *row),
        )

    def set_prompt(self, prompt: Prompt) -> None:
        row = (msgspec.json.encode(prompt).decode(), prompt.approval_id)
        self._db.execute("UPDATE approvals SET prompt = ? WHERE id = ?", row)

    def forget(self, approval_id: str) -> None:
        self.drop_answer(approval_id)
        self._db.execute("DELETE FROM prompts WHERE approval_id = ?", (approval_id,))
        self._db.execute("DELETE FROM approvals WHERE id = ?", (approval_id,))

    def next_code(self, now_ms: int) -> int:
        """Counts up from the last, wraps at 99, and grows only when all of those are resting.

        It never starts over after a quiet spell: "yes 1" may be meant for last night's request.
        """
        (last,) = self._db.execute("SELECT last_code FROM gateway").fetchone()
        since_ms = now_ms - CODE_REST_MS
        code = self._first_free(last + 1, _SHORT_CODES, since_ms)
        if code > _SHORT_CODES:
            code = self._first_free(1, _SHORT_CODES, since_ms)
        if code > _SHORT_CODES:
            code = self._first_free(max(last, _SHORT_CODES) + 1, math.inf, since_ms)
        self._db.execute("UPDATE gateway SET last_code = ?", (code,))
        return code

    def answer(self, approval_id: str) -> SentAnswer | None:
        query = f"SELECT {_ANSWER_COLUMNS} FROM answers {_WITH_SELECTIONS} WHERE approval_id = ?"
        row = self._db.execute(query, (approval_id,)).fetchone()
        return _answer_from(row) if row else None

    def last_answered(self, channel: str, since_ms: int) -> Request | None:
        """Of those still open at `since_ms`, the one that this channel's newest answer was for."""
        row = self._db.execute(
            f"SELECT {REQUEST_COLUMNS} FROM approvals CROSS JOIN answers ON id = approval_id"
            " WHERE ends_ms > ? AND channel = ? ORDER BY ends_ms DESC LIMIT 1",
            (since_ms, channel),
        ).fetchone()
        return request_from(row) if row else None

    def unacked_answers(self, device_id: str) -> list[SentAnswer]:
        """A request's ending acknowledges its answer, so only the open ones are read."""
        rows = self._db.execute(
            f"SELECT {_ANSWER_COLUMNS} FROM approvals CROSS JOIN answers ON id = approval_id"
            f" {_WITH_SELECTIONS} WHERE device_id = ? AND outcome IS NULL AND NOT acked"
            " ORDER BY approval_id",
            (device_id,),
        )
        return [_answer_from(row) for row in rows]

    def save_answer(self, answer: SentAnswer) -> None:
        self._db.execute("INSERT OR REPLACE INTO answers VALUES (?, ?, ?, ?, ?, ?, ?)", answer[:-1])
        if answer.selections:
            row = (answer.approval_id, msgspec.json.encode(answer.selections).decode())
            self._db.execute("INSERT OR REPLACE INTO answer_selections VALUES (?, ?)", row)

    def drop_answer(self, approval_id: str) -> None:
        self._db.execute("DELETE FROM answers WHERE approval_id = ?", (approval_id,))

    def _first_free(self, first: int, last: float, since_ms: int) -> int:
        """A code that no request has held since then, or else one beyond `last`."""
        query = (
            "WITH RECURSIVE tried (number) AS (SELECT ?1 UNION ALL SELECT number + 1 FROM tried"
            " WHERE number <= ?2"
            " AND EXISTS (SELECT 1 FROM approvals WHERE code = number AND ends_ms > ?3))"
            " SELECT max(number) FROM tried"
        )
        return int(self._db.execute(query, (first, last, since_ms)).fetchone()[0])

    def _select(self, condition: str, *values: object) -> list[Request]:
        query = f"SELECT {REQUEST_COLUMNS} FROM approvals WHERE {condition} ORDER BY seen_ms, code"
        return [request_from(row) for row in self._db.execute(query, values)]

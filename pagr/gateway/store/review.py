"""Looking back: which requests there were, their numbers, and which of them were texted."""

from collections.abc import Iterator
from typing import NamedTuple

from pagr.gateway.conversation.model import Request
from pagr.gateway.store.approvals import REQUEST_COLUMNS, request_from
from pagr.gateway.store.connections import Queries

# Null if a send was tried and never confirmed, since it may have arrived.
_TEXTS = """(
    SELECT CASE WHEN count(*) OR NOT EXISTS (
        SELECT 1 FROM prompts WHERE approval_id = approvals.id AND tried
    ) THEN count(*) END FROM steps WHERE approval_id = approvals.id AND kind = 'texted'
)"""


class OnPhone(NamedTuple):
    number: int | None
    texts: int | None  # How many channels took its prompt, if that is known.


class Numbered(NamedTuple):
    approval_id: str
    requested_at: str
    machine: str | None  # Unless it is the gateway's own.


class Review:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def on_phone(self, approval_id: str) -> OnPhone | None:
        query = f"SELECT code, {_TEXTS} FROM approvals WHERE id = ?"
        rows = self._db.execute(query, (approval_id,)).fetchall()
        return OnPhone(*rows[0]) if rows else None

    def numbered(self, number: int) -> list[Numbered]:
        """Newest first."""
        query = (
            "SELECT approvals.id, json_extract(prompt, '$.requestedAt'), name FROM approvals"
            " LEFT JOIN devices ON devices.id = device_id AND NOT embedded"
            " WHERE code = ? ORDER BY approvals.rowid DESC"
        )
        return [Numbered(*row) for row in self._db.execute(query, (number,))]

    def ending_after(self, since_ms: int) -> Iterator[tuple[Request, int | None]]:
        """Each with its texts. They are read now and decoded as taken, which a thread may do."""
        query = f"SELECT {_TEXTS}, {REQUEST_COLUMNS} FROM approvals WHERE ends_ms >= ?"
        rows = self._db.execute(f"{query} ORDER BY rowid", (since_ms,)).fetchall()
        return ((request_from(row[1:]), row[0]) for row in rows)

    def denied(self) -> Iterator[Request]:
        """By the person or their rules, at any time. Read and decoded as in `ending_after`."""
        condition = "outcome = 'denied' AND decided_by IS NOT 'fault'"
        query = f"SELECT {REQUEST_COLUMNS} FROM approvals WHERE {condition}"
        return map(request_from, self._db.execute(query).fetchall())

"""The sessions that wait on a Tier A request, and those that each channel has been told of."""

from typing import NamedTuple

from pagr.gateway.conversation.model import Request
from pagr.gateway.store.approvals import REQUEST_COLUMNS, request_from
from pagr.gateway.store.connections import Queries
from pagr.gateway.store.pruning import OLDEST_MS

_UNTOLD = (
    "stalls JOIN approvals ON id = approval_id WHERE channel = ?1 AND outcome IS NULL"
    " AND +ends_ms > ?2 AND NOT EXISTS (SELECT 1 FROM stall_notices AS told"
    " WHERE told.channel = ?1 AND told.session_id = stalls.session_id)"
)


class Stall(NamedTuple):
    due_ms: int
    request: Request


class Stalls:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add(self, channel: str, request: Request, due_ms: int) -> None:
        row = (request.id, channel, request.prompt.session_id, due_ms)
        self._db.execute("INSERT OR IGNORE INTO stalls VALUES (?, ?, ?, ?)", row)

    def end(self, approval_id: str) -> None:
        self._db.execute("DELETE FROM stalls WHERE approval_id = ?", (approval_id,))

    def next(self, channel: str, now_ms: int) -> Stall | None:
        """The soonest, which may not be due yet."""
        query = f"SELECT due_ms, {REQUEST_COLUMNS} FROM {_UNTOLD} ORDER BY due_ms LIMIT 1"
        row = self._db.execute(query, (channel, now_ms)).fetchone()
        return Stall(row[0], request_from(row[1:])) if row else None

    def mark_told(self, channel: str, approval_id: str, now_ms: int) -> bool:
        """False if that request has ended."""
        query = "DELETE FROM stall_notices WHERE channel = ? AND told_ms < ?"
        self._db.execute(query, (channel, now_ms - OLDEST_MS))
        query = f"INSERT INTO stall_notices SELECT ?1, session_id, ?2 FROM {_UNTOLD} AND id = ?3"
        return self._db.execute(query, (channel, now_ms, approval_id)).rowcount == 1

    def mark_untold(self, channel: str, session_id: str) -> None:
        query = "DELETE FROM stall_notices WHERE channel = ? AND session_id = ?"
        self._db.execute(query, (channel, session_id))

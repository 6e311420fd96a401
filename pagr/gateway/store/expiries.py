"""The requests that expired unanswered, until the person has been told of them."""

from pagr.gateway.conversation.model import Request
from pagr.gateway.store.approvals import REQUEST_COLUMNS, request_from
from pagr.gateway.store.connections import Queries


class Expiries:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add(self, approval_id: str, was_away: bool) -> None:
        query = "INSERT OR IGNORE INTO untold_expiries VALUES (?, ?)"
        self._db.execute(query, (approval_id, was_away))

    def untold(self) -> list[Request]:
        """Newest first. The terminal may since have answered one after all."""
        rows = self._db.execute(
            f"SELECT {REQUEST_COLUMNS} FROM untold_expiries CROSS JOIN approvals"
            " ON id = approval_id WHERE outcome = 'timed_out' ORDER BY ends_ms DESC"
        )
        return [request_from(row) for row in rows]

    def any_while_away(self) -> bool:
        query = "SELECT 1 FROM untold_expiries WHERE was_away"
        return self._db.execute(query).fetchone() is not None

    def mark_told(self) -> None:
        self._db.execute("DELETE FROM untold_expiries")

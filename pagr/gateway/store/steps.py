"""When each thing happened to a request, between its arrival and its receipt."""

from typing import Literal, NamedTuple

from pagr.gateway.store.connections import Queries

Kind = Literal["texted", "answered", "ended", "delivered", "ran"]


class Step(NamedTuple):
    kind: Kind
    at_ms: int  # By the gateway's clock.
    channel: str = ""  # That carried the text, or whose notification had the button.
    browser: str = ""


class Steps:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def of(self, approval_id: str) -> list[Step]:
        query = "SELECT kind, at_ms, channel, browser FROM steps WHERE approval_id = ?"
        return [Step(*row) for row in self._db.execute(f"{query} ORDER BY at_ms", (approval_id,))]

    def add(self, approval_id: str, step: Step) -> None:
        """The first of a kind stays, since a report can come twice."""
        self._db.execute(
            "INSERT OR IGNORE INTO steps SELECT id, ?, ?, ?, ? FROM approvals WHERE id = ?",
            (*step, approval_id),
        )

    def replace(self, approval_id: str, step: Step) -> None:
        query = "DELETE FROM steps WHERE approval_id = ? AND kind = ?"
        self._db.execute(query, (approval_id, step.kind))
        self.add(approval_id, step)

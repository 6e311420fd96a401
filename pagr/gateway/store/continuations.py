"""Messages on their way to a terminal session, and when each project's last such turn ended."""

from typing import NamedTuple

import msgspec

from events.wire.commands import Continuation
from pagr.gateway.store.connections import Queries


class Underway(NamedTuple):
    key: str
    device_id: str
    wanted: Continuation
    channel: str
    until_ms: int


class Continuations:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add(self, order: Underway) -> None:
        row = (*order[:2], msgspec.json.encode(order.wanted).decode(), *order[3:])
        self._db.execute("INSERT INTO continuations VALUES (?, ?, ?, ?, ?)", row)

    def of(self, device_id: str) -> list[Underway]:
        query = "SELECT * FROM continuations WHERE device_id = ? ORDER BY rowid"
        return [
            Underway(key, device, msgspec.json.decode(wanted, type=Continuation), channel, until_ms)
            for key, device, wanted, channel, until_ms in self._db.execute(query, (device_id,))
        ]

    def end(self, key: str) -> bool:
        return self._db.execute("DELETE FROM continuations WHERE key = ?", (key,)).rowcount == 1

    def note_turn(self, device_id: str, project_id: str, ended_at: str) -> None:
        query = "INSERT OR REPLACE INTO terminal_turns VALUES (?, ?, ?)"
        self._db.execute(query, (device_id, project_id, ended_at))

    def last_turn(self, device_id: str, project_id: str) -> str | None:
        query = "SELECT ended_at FROM terminal_turns WHERE device_id = ? AND project_id = ?"
        row = self._db.execute(query, (device_id, project_id)).fetchone()
        return row[0] if row else None

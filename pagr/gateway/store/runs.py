"""The runs that this gateway started, and the orders about them that are on their way."""

from typing import Literal, NamedTuple

import msgspec

from events.wire.reports import Session
from pagr.gateway.store.connections import Queries

ACTIVE = ("starting", "working", "waiting_for_approval", "waiting_for_user")


class StoredRun(NamedTuple):
    device_id: str
    channel: str | None  # Where it was last spoken to. None for the dashboard.
    session: Session
    told_turn: int = 0  # The last turn whose end the person has been told of.

    @property
    def is_active(self) -> bool:
        return self.session.status in ACTIVE


class RunOrder(NamedTuple):
    key: str
    device_id: str
    session_id: str
    verb: Literal["start", "tell", "stop"]
    instruction: str
    channel: str | None
    until_ms: int


class Runs:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def find(self, session_id: str) -> StoredRun | None:
        return next(iter(self._select("id = ?", session_id)), None)

    def recent(self, most: int = 50) -> list[StoredRun]:
        """Those at work, and then the newest."""
        return self._select("true ORDER BY active DESC, rowid DESC LIMIT ?", most)

    def latest(self, device_id: str, project_id: str, provider: str | None) -> StoredRun | None:
        """One at work, or else the newest. A start that is about to be refused comes second."""
        condition = (
            "device_id = ? AND project_id = ? AND provider = ifnull(?, provider)"
            " ORDER BY active DESC, begun DESC, rowid DESC LIMIT 1"
        )
        return next(iter(self._select(condition, device_id, project_id, provider)), None)

    def active(self, device_id: str) -> list[StoredRun]:
        return self._select("active AND device_id = ?", device_id)

    def save(self, run: StoredRun) -> None:
        session = run.session
        keys = (
            session.session_id,
            session.project_id,
            session.provider,
            run.is_active,
            session.turn > 0,
        )
        row = (
            *keys,
            run.device_id,
            run.channel,
            msgspec.json.encode(session).decode(),
            run.told_turn,
        )
        self._db.execute("INSERT OR REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def forget(self, session_id: str) -> None:
        self._db.execute("DELETE FROM runs WHERE id = ?", (session_id,))
        self._db.execute("DELETE FROM exchanges WHERE session_id = ?", (session_id,))

    def note_message(self, channel: str, ref: str, session_id: str) -> None:
        query = "INSERT OR REPLACE INTO run_messages (channel, ref, session_id) VALUES (?, ?, ?)"
        self._db.execute(query, (channel, ref, session_id))

    def subject_of(self, channel: str, ref: str | None) -> str | None:
        """The session that a message was about."""
        query = "SELECT session_id FROM run_messages WHERE channel = ? AND ref = ?"
        row = self._db.execute(query, (channel, ref)).fetchone()
        return row[0] if row else None

    def add_order(self, order: RunOrder) -> None:
        self._db.execute("INSERT INTO run_orders VALUES (?, ?, ?, ?, ?, ?, ?)", order)

    def orders(self, device_id: str | None = None) -> list[RunOrder]:
        query = "SELECT * FROM run_orders WHERE device_id = ifnull(?, device_id) ORDER BY rowid"
        return [RunOrder(*row) for row in self._db.execute(query, (device_id,))]

    def end_order(self, key: str) -> bool:
        return self._db.execute("DELETE FROM run_orders WHERE key = ?", (key,)).rowcount == 1

    def _select(self, condition: str, *values: object) -> list[StoredRun]:
        query = f"SELECT device_id, channel, session, told_turn FROM runs WHERE {condition}"
        return [
            StoredRun(device_id, channel, msgspec.json.decode(session, type=Session), told_turn)
            for device_id, channel, session, told_turn in self._db.execute(query, values)
        ]

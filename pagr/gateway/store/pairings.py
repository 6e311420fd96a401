"""Machines that have asked to be paired."""

from typing import NamedTuple

from pagr.gateway.store.connections import Queries


class PairingRequest(NamedTuple):
    id: str
    code: str
    name: str
    public_key: str
    until_ms: int
    device_id: str | None = None  # Set once the person has confirmed it.


class Pairings:
    def __init__(self, db: Queries) -> None:
        self._db = db
        self._asked_ms: dict[str, int] = {}  # Not stored, since a machine asks every two seconds.

    def save(self, request: PairingRequest) -> None:
        self._db.execute("INSERT OR REPLACE INTO pairings VALUES (?, ?, ?, ?, ?, ?)", request)

    def find(self, pairing_id: str, now_ms: int) -> PairingRequest | None:
        """For its machine, which alone knows the id, and so shows that it is still waiting."""
        found = self._select("id = ?", pairing_id, now_ms)
        if found:
            self._asked_ms[pairing_id] = now_ms
        return found

    def last_asked_ms(self, pairing_id: str) -> int | None:
        return self._asked_ms.get(pairing_id)

    def waiting_with(self, code: str, now_ms: int) -> PairingRequest | None:
        return self._select("code = ? AND device_id IS NULL", code, now_ms)

    def withdraw(self, pairing_id: str) -> None:
        self._db.execute("DELETE FROM pairings WHERE id = ? AND device_id IS NULL", (pairing_id,))

    def drop_expired(self, now_ms: int) -> None:
        self._db.execute("DELETE FROM pairings WHERE until_ms <= ?", (now_ms,))
        left = self._db.execute("SELECT id FROM pairings")
        self._asked_ms = {key: self._asked_ms[key] for (key,) in left if key in self._asked_ms}

    def _select(self, condition: str, value: str, now_ms: int) -> PairingRequest | None:
        query = f"SELECT * FROM pairings WHERE {condition} AND until_ms > ?"
        row = self._db.execute(query, (value, now_ms)).fetchone()
        return PairingRequest(*row) if row else None

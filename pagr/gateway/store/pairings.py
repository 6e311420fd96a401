"""Machines that have asked to be paired."""

import sqlite3
from typing import NamedTuple


class PairingRequest(NamedTuple):
    id: str
    code: str
    name: str
    public_key: str
    until_ms: int
    device_id: str | None = None  # Set once the person has confirmed it.


class Pairings:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def save(self, request: PairingRequest) -> None:
        self._db.execute("INSERT OR REPLACE INTO pairings VALUES (?, ?, ?, ?, ?, ?)", request)

    def find(self, pairing_id: str, now_ms: int) -> PairingRequest | None:
        return self._select("id = ?", pairing_id, now_ms)

    def waiting_with(self, code: str, now_ms: int) -> PairingRequest | None:
        return self._select("code = ? AND device_id IS NULL", code, now_ms)

    def drop_expired(self, now_ms: int) -> None:
        self._db.execute("DELETE FROM pairings WHERE until_ms <= ?", (now_ms,))

    def _select(self, condition: str, value: str, now_ms: int) -> PairingRequest | None:
        query = f"SELECT * FROM pairings WHERE {condition} AND until_ms > ?"
        row = self._db.execute(query, (value, now_ms)).fetchone()
        return PairingRequest(*row) if row else None

"""Secrets that browsers and links carry. Only digests are kept, so a copy of the file has none."""

import hashlib
import sqlite3
from typing import Literal

Purpose = Literal["sign-in link", "session", "spent link", "confirmed"]


class Tokens:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db

    def add(self, purpose: Purpose, token: str, now_ms: int, life_ms: int) -> None:
        self._db.execute(
            "DELETE FROM tokens WHERE purpose = ? AND until_ms <= ?", (purpose, now_ms)
        )
        row = purpose, _digest(token), now_ms + life_ms
        self._db.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)", row)

    def holds(self, purpose: Purpose, token: str, now_ms: int) -> bool:
        query = "SELECT 1 FROM tokens WHERE purpose = ? AND digest = ? AND until_ms > ?"
        return self._db.execute(query, (purpose, _digest(token), now_ms)).fetchone() is not None

    def spend(self, purpose: Purpose, token: str, now_ms: int) -> bool:
        """True only the first time."""
        query = "DELETE FROM tokens WHERE purpose = ? AND digest = ? AND until_ms > ?"
        return self._db.execute(query, (purpose, _digest(token), now_ms)).rowcount == 1

    def clear(self, purpose: Purpose) -> None:
        self._db.execute("DELETE FROM tokens WHERE purpose = ?", (purpose,))


def _digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()

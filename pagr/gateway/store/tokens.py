"""Secrets that browsers and links carry. Only digests are kept, so a copy of the file has none."""

import hashlib
from typing import Literal

from pagr.gateway.store.connections import Queries

Purpose = Literal["sign-in link", "session", "spent link", "confirmed"]


class Tokens:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def add(self, purpose: Purpose, token: str, now_ms: int, life_ms: int) -> None:
        self._db.execute(
            "DELETE FROM tokens WHERE purpose = ? AND until_ms <= ?", (purpose, now_ms)
        )
        row = purpose, digest(token), now_ms + life_ms
        self._db.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)", row)

    def holds(self, purpose: Purpose, token: str, now_ms: int) -> bool:
        query = "SELECT 1 FROM tokens WHERE purpose = ? AND digest = ? AND until_ms > ?"
        return self._db.execute(query, (purpose, digest(token), now_ms)).fetchone() is not None

    def spend(self, purpose: Purpose, token: str, now_ms: int) -> bool:
        """True only the first time."""
        query = "DELETE FROM tokens WHERE purpose = ? AND digest = ? AND until_ms > ?"
        return self._db.execute(query, (purpose, digest(token), now_ms)).rowcount == 1

    def place_session(self, token: str, place: str, now_ms: int, life_ms: int) -> None:
        """Notes where a session began, for `end_sessions_at`."""
        self._db.execute(
            "DELETE FROM tokens WHERE purpose LIKE 'at %' AND until_ms <= ?", (now_ms,)
        )
        row = _at(place), digest(token), now_ms + life_ms
        self._db.execute("INSERT OR REPLACE INTO tokens VALUES (?, ?, ?)", row)

    def end_sessions_at(self, place: str) -> None:
        self._db.execute(
            "DELETE FROM tokens WHERE digest IN (SELECT digest FROM tokens WHERE purpose = ?)",
            (_at(place),),
        )

    def clear(self, purpose: Purpose) -> None:
        self._db.execute("DELETE FROM tokens WHERE purpose = ?", (purpose,))

    def end_access(self, keep_sessions: bool = False) -> None:
        """Whatever lets a browser in, for when the password or the passkeys change."""
        self.clear("sign-in link")
        self.clear("confirmed")
        if not keep_sessions:
            self.clear("session")


def digest(token: str) -> bytes:
    return hashlib.sha256(token.encode(errors="replace")).digest()


def _at(place: str) -> str:
    return f"at {digest(place).hex()}"

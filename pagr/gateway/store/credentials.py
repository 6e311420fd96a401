"""The owner's password and passkeys."""

from typing import NamedTuple

from pagr.gateway.store.connections import Queries


class Passkey(NamedTuple):
    id: bytes
    public_key: bytes
    sign_count: int
    site: str  # The host name that it is bound to.
    name: str
    added_ms: int


class Credentials:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def count(self) -> int:
        return bool(self.password_hash()) + len(self.passkeys())

    def password_hash(self) -> str | None:
        stored: str | None = self._db.execute("SELECT password_hash FROM gateway").fetchone()[0]
        return stored

    def save_password_hash(self, password_hash: str) -> None:
        self._db.execute("UPDATE gateway SET password_hash = ?", (password_hash,))

    def passkeys(self, site: str | None = None) -> list[Passkey]:
        query = "SELECT * FROM passkeys WHERE site = ifnull(?, site) ORDER BY added_ms"
        return [Passkey(*row) for row in self._db.execute(query, (site,))]

    def save_passkey(self, passkey: Passkey) -> None:
        self._db.execute("INSERT OR REPLACE INTO passkeys VALUES (?, ?, ?, ?, ?, ?)", passkey)

    def remove_passkey(self, passkey_id: bytes) -> None:
        self._db.execute("DELETE FROM passkeys WHERE id = ?", (passkey_id,))

"""The answers and orders that the person has been told are not yet confirmed."""

from pagr.gateway.store.connections import Queries


class Overdue:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def keys(self) -> set[str]:
        return {key for (key,) in self._db.execute("SELECT key FROM overdue")}

    def add(self, key: str) -> None:
        self._db.execute("INSERT OR IGNORE INTO overdue VALUES (?)", (key,))

    def drop(self, key: str) -> None:
        self._db.execute("DELETE FROM overdue WHERE key = ?", (key,))

"""Counting guesses, in the database so that neither a restart nor the CLI gets a fresh count."""

import math

from events.errors import Refused
from pagr.gateway.store.connections import Queries

Limits = tuple[tuple[int, int], ...]  # At most so many attempts in so many seconds.


class TooManyAttempts(Refused):
    def __init__(self, seconds: int) -> None:
        wait = f"{seconds} seconds" if seconds < 120 else f"{math.ceil(seconds / 60)} minutes"
        super().__init__("There have been too many attempts.", f"Try again in {wait}.")
        self.seconds = seconds


class Attempts:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def begin(self, purpose: str, limits: Limits, now_ms: int) -> int:
        """Counted before it is judged, so that attempts made at once cannot pass the limit."""
        longest_ms = max(seconds for _, seconds in limits) * 1000
        stale = "DELETE FROM attempts WHERE purpose = ? AND at_ms NOT BETWEEN ? AND ?"
        self._db.execute(stale, (purpose, now_ms - longest_ms, now_ms + longest_ms))
        query = "SELECT at_ms FROM attempts WHERE purpose = ? ORDER BY at_ms DESC"
        times = [at_ms for (at_ms,) in self._db.execute(query, (purpose,))]
        free_ms = [
            times[most - 1] + seconds * 1000 for most, seconds in limits if len(times) >= most
        ]
        if (wait_ms := max(free_ms, default=0) - now_ms) > 0:
            raise TooManyAttempts(math.ceil(wait_ms / 1000))
        query = "INSERT INTO attempts (purpose, at_ms) VALUES (?, ?)"
        return self._db.execute(query, (purpose, now_ms)).lastrowid or 0

    def forgive(self, attempt: int) -> None:
        self._db.execute("DELETE FROM attempts WHERE id = ?", (attempt,))

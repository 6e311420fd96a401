"""Keeping within a service's rate limit."""

import math

import trio


class Pace:
    def __init__(self, seconds_each: float, burst: int) -> None:
        self._seconds_each = seconds_each
        self._slack = (burst - 1) * seconds_each
        self._rested_at = -math.inf

    async def ready(self) -> None:
        """Wait first and choose the message afterwards, so that it is the most urgent by then."""
        while trio.current_time() < (turn := self._rested_at - self._slack):  # noqa: ASYNC110
            await trio.sleep_until(turn)

    def seconds_until(self, ahead: int) -> float:
        """The wait of a message that has this many others ahead of it."""
        owed = max(self._rested_at - trio.current_time(), 0)
        return max(owed + ahead * self._seconds_each - self._slack, 0)

    def spend(self) -> None:
        self._rested_at = max(self._rested_at, trio.current_time()) + self._seconds_each

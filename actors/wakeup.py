"""Waking tasks that wait for something to change."""

from collections.abc import Callable

import trio


class Wakeup:
    def __init__(self) -> None:
        self._event: trio.Event | None = None  # Only while someone may be waiting.

    def notify(self) -> None:
        if self._event is not None:
            self._event.set()
            self._event = None

    async def wait(self) -> None:
        """Until the next `notify`. Look at the state first, with no await in between."""
        await self._next().wait()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._next().wait()

    def _next(self) -> trio.Event:
        if self._event is None:
            self._event = trio.Event()
        return self._event

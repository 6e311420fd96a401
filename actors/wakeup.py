"""Waking tasks that wait for something to change."""

from collections.abc import Callable

import trio


class Wakeup:
    def __init__(self) -> None:
        self._event = trio.Event()

    def notify(self) -> None:
        self._event.set()
        self._event = trio.Event()

    async def wait(self) -> None:
        """Until the next `notify`. Look at the state first, with no await in between."""
        await self._event.wait()

    async def until(self, condition: Callable[[], object]) -> None:
        while not condition():
            await self._event.wait()

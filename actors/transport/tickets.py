"""Asking another actor to do something, and waiting until it has."""

from collections.abc import Callable
from itertools import count
from typing import TypeVar

from actors.mailbox import Mailbox
from actors.wakeup import Wakeup
from events.messages import Finished

M = TypeVar("M")


class Tickets:
    def __init__(self) -> None:
        self._tickets = count()
        self._results: dict[int, Finished | None] = {}
        self._finished = Wakeup()

    async def run(self, mailbox: Mailbox[M], make: Callable[[int], M]) -> str | None:
        """Returns the error, if any. Cancelling does not call the work off."""
        return (await self.result(mailbox, make)).error

    async def result(self, mailbox: Mailbox[M], make: Callable[[int], M]) -> Finished:
        ticket = next(self._tickets)
        self._results[ticket] = None
        try:
            await mailbox.send(make(ticket))
            while (result := self._results[ticket]) is None:
                await self._finished.wait()
            return result
        finally:
            del self._results[ticket]

    def finish(self, result: Finished) -> None:
        if result.ticket in self._results:
            self._results[result.ticket] = result
            self._finished.notify()

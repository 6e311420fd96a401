"""How committed batches reach the ledger's followers without ever making the ledger wait."""

from collections import deque
from collections.abc import Awaitable, Callable

from actors.mailbox import encode
from actors.wakeup import Wakeup
from events.messages import Committed


class Feed:
    def __init__(self) -> None:
        self._unread: list[deque[bytes]] = []
        self._published = Wakeup()

    def publish(self, batch: Committed) -> None:
        data = encode(batch)
        for unread in self._unread:
            unread.append(data)
        self._published.notify()

    def follow(self, deliver: Callable[[bytes], Awaitable[None]]) -> Callable[[], Awaitable[None]]:
        """The pump for one follower, which misses nothing from now on. Slowness costs only it."""
        unread: deque[bytes] = deque()
        self._unread.append(unread)

        async def pump() -> None:
            while True:
                await self._published.until(lambda: unread)
                await deliver(unread.popleft())

        return pump

"""What the actors need from the outside world. The daemon and the simulator each supply them."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import Protocol

from events.moments import Moment
from events.policy import Policy


class Clock(Protocol):
    def now(self) -> Moment: ...


# Runs a store's write, which may wait for a lock or a sync, away from the event loop.
InThread = Callable[[Callable[[], object]], Awaitable[object]]


async def inline(work: Callable[[], object]) -> object:
    """For stores that never wait."""
    return work()


class Entropy:
    """Ids and nonces, from a source of random bytes."""

    def __init__(self, random_bytes: Callable[[int], bytes]) -> None:
        self.random_bytes = random_bytes

    def token(self, hex_digits: int = 32) -> str:
        return self.random_bytes(hex_digits // 2).hex()

    def new_id(self, prefix: str) -> str:
        return f"{prefix}_{self.token()}"


class Disk(Protocol):
    """The log's folder. Every method may raise OSError."""

    def names(self) -> list[str]: ...

    def read(self, name: str) -> bytes: ...

    def append(self, name: str, data: bytes) -> int:
        """How many bytes were written, which can be fewer than were given."""

    def rewrite(self, name: str, offset: int) -> None:
        """Write what is there from `offset` on again, so that the next sync covers it."""

    def truncate(self, name: str, size: int) -> None: ...

    async def sync(self, name: str) -> None: ...

    async def create(self, name: str, data: bytes) -> None:
        """The file gets its name only once it is whole and on disk."""


class LinkClosed(Exception):
    def __init__(self, reason: str, code: int | None = None) -> None:
        super().__init__(reason)
        self.code = code


class Link(Protocol):
    """One WebSocket. `send` and `receive` raise LinkClosed; a send that returns proves nothing."""

    async def send(self, text: str) -> None: ...

    async def receive(self) -> str: ...

    async def close(self, code: int) -> None: ...


Dial = Callable[[str], AbstractAsyncContextManager[Link]]


class PolicyStore(Protocol):
    """Both methods raise PagrError or OSError when what is stored cannot be read."""

    def load(self) -> Policy: ...

    def save(self, policy: Policy) -> None: ...

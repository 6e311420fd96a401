"""One bridge's connection to Codex's app-server. What the server says can be a moment late."""

import json
from collections import deque
from collections.abc import Callable
from typing import Any

import trio

from actors.wakeup import Wakeup
from pagr.agents.lines import Disconnected
from tools.sim.stage import Life, Stage

Json = dict[str, Any]

_LONGEST_DELAY_SECONDS = 0.3


class CodexSocket:
    """`send` and `receive` are the bridge's end."""

    def __init__(
        self, stage: Stage, bridge: Life, on_message: Callable[["CodexSocket", Json], None]
    ) -> None:
        self.bridge = bridge
        self.joined: set[str] = set()  # Threads.
        self._chance = stage.chance
        self._on_message = on_message
        self._unread: deque[tuple[float, Json, Callable[[], None]]] = deque()
        self._is_closed = False
        self._changed = Wakeup()

    def say(self, message: Json, on_read: Callable[[], None] = lambda: None) -> None:
        delay = self._chance.strikes("delay Codex") * _LONGEST_DELAY_SECONDS * self._chance.random()
        self._unread.append((trio.current_time() + delay, message, on_read))
        self._changed.notify()

    def close(self) -> None:
        self._is_closed = True
        self._changed.notify()

    async def send(self, message: bytes) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if not self._is_closed:  # A write can succeed though the other end has just gone.
            self._on_message(self, json.loads(message))
        await trio.lowlevel.cancel_shielded_checkpoint()

    async def receive(self) -> bytes:
        await self._changed.until(lambda: self._unread or self._is_closed)
        if not self._unread:
            raise Disconnected("the connection ended")
        await trio.sleep_until(self._unread[0][0])
        _, message, on_read = self._unread.popleft()
        on_read()
        return json.dumps(message).encode()

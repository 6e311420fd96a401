"""WebSockets that are worse than any real one: they also lose, repeat and reorder frames."""

from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio

from actors.ports import Link, LinkClosed
from actors.wakeup import Wakeup
from tools.sim.older_link import OlderLink
from tools.sim.stage import Life, Stage

_LONGEST_DELAY_SECONDS = 45


class End:
    def __init__(self, stage: Stage, life: Life) -> None:
        self.peer = self
        self.silent = False  # Half open: sends succeed, and nothing arrives.
        self.on_send: Callable[[str], None] = lambda _: None
        self._stage = stage
        self._life = life
        self._closed: LinkClosed | None = None
        self._arrived: deque[str] = deque()
        self._delayed: deque[str] = deque()
        self._changed = Wakeup()

    async def send(self, text: str) -> None:
        await trio.lowlevel.checkpoint()
        if self._closed:
            raise LinkClosed("the link is closed", self._closed.code)
        if not self._life.alive:
            return
        chance = self._stage.chance
        self.on_send(text)
        if chance.strikes("half-open link"):
            self.fall_silent()
        elif chance.strikes("cut link"):
            self.cut()
        elif not chance.strikes("drop frame"):
            for _ in range(1 + chance.strikes("duplicate frame")):
                self.peer.carry(text)

    async def receive(self) -> str:
        await self._changed.until(lambda: self._arrived or self._closed)
        await trio.lowlevel.checkpoint_if_cancelled()
        if self._closed and not self._arrived:
            raise LinkClosed("the link is closed", self._closed.code)
        text = self._arrived.popleft()
        if '"error":"revoked"' in text:
            self._stage.trace.told_revoked[self._life.number] = self._stage.time.now()
        return text

    async def close(self, code: int) -> None:
        self.hang_up(code)

    def hang_up(self, code: int | None = None) -> None:
        for end in (self,) if self.silent else (self, self.peer):
            end._closed = end._closed or LinkClosed("closed", code)
            end._changed.notify()

    def cut(self) -> None:
        self.silent = False
        self.hang_up()

    def fall_silent(self) -> None:
        self.silent = self.peer.silent = True

    def carry(self, text: str) -> None:
        chance, nursery = self._stage.chance, self._stage.nursery
        if chance.strikes("reorder frame"):
            nursery.start_soon(self._deliver_later, deque([text]))
        elif self._delayed:
            self._delayed.append(text)
        elif chance.strikes("delay frame"):
            self._delayed.append(text)
            nursery.start_soon(self._deliver_later, self._delayed)
        else:
            self.deliver(text)

    def deliver(self, text: str) -> None:
        if not (self.silent or self._closed):
            self._arrived.append(text)
            self._changed.notify()

    async def _deliver_later(self, texts: deque[str]) -> None:
        await trio.sleep(_LONGEST_DELAY_SECONDS * self._stage.chance.random() ** 4)
        while texts:
            self.deliver(texts.popleft())


class Network:
    def __init__(self, stage: Stage) -> None:
        self.listener: tuple[Life, Callable[[End], None]] | None = None
        self.bridge_end: End | None = None
        self.taps: list[Callable[[str], None]] = []
        self._stage = stage
        self._down_until = 0.0

    def go_down(self, seconds: float) -> None:
        self._down_until = self._stage.time.seconds() + seconds
        if self.bridge_end:
            self.bridge_end.cut()

    @asynccontextmanager
    async def dial(self, life: Life, _url: str) -> AsyncIterator[Link]:
        await trio.lowlevel.checkpoint()
        is_down = self._stage.time.seconds() < self._down_until
        if is_down or self.listener is None or not self.listener[0].alive:
            raise LinkClosed("connection refused")
        gateway, accept = self.listener
        ours, theirs = End(self._stage, life), End(self._stage, gateway)
        ours.peer, theirs.peer, ours.on_send = theirs, ours, self._overhear
        theirs.on_send = self._stage.trace.gateway_frames.append
        self.bridge_end = ours
        accept(theirs)
        try:
            yield OlderLink(ours) if "older bridge" in self._stage.trace.areas else ours
        finally:
            ours.hang_up()

    def _overhear(self, frame: str) -> None:
        self._stage.trace.frames.append((self._stage.time.now(), frame))
        for tap in self.taps:
            tap(frame)

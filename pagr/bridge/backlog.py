"""Telling when the bridge has carried out what its gateway kept for it while it was away."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

import trio

from actors.ports import Dial, Link
from events.wire import frames
from events.wire.reports import Ack

# No frame ends a backlog. Our gateway opens each link with the settings, and the rest follows them.
_FIRST_COMMAND_SECONDS = 3
_GAP_SECONDS = 0.1
_PATIENCE_SECONDS = 8


class _CountingLink:
    def __init__(self, link: Link) -> None:
        self._link = link
        self._unanswered = 0
        self._due = trio.current_time() + _FIRST_COMMAND_SECONDS

    def is_idle(self) -> bool:
        return not self._unanswered and trio.current_time() >= self._due

    async def receive(self) -> str:
        text = await self._link.receive()
        if isinstance(frames.frame_for_bridge(text), frames.CommandFrame):
            self._unanswered += 1
            self._due = trio.current_time() + _GAP_SECONDS
        return text

    async def send(self, text: str) -> None:
        frame = frames.frame_for_gateway(text) if self._unanswered else None
        if isinstance(frame, frames.EventFrame) and isinstance(frame.event.payload, Ack):
            self._unanswered -= 1
        await self._link.send(text)

    async def close(self, code: int) -> None:
        await self._link.close(code)


class Backlog:
    def __init__(self, dial: Dial) -> None:
        self._dial = dial
        self._link: _CountingLink | None = None

    @asynccontextmanager
    async def dial(self, url: str) -> AsyncIterator[Link]:
        async with self._dial(url) as link:
            self._link = _CountingLink(link)
            try:
                yield self._link
            finally:
                self._link = None

    async def cleared(self) -> None:
        with trio.move_on_after(_PATIENCE_SECONDS):
            while self._link and not self._link.is_idle():  # noqa: ASYNC110
                await trio.sleep(0.02)

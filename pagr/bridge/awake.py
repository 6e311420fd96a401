"""Keeping the machine awake while work is in progress, and on mains power while away is on."""

import math
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import structlog
import trio

from actors.transport.work import Work
from pagr.services.calls import AwakeFor
from pagr.system import power

LINGER_SECONDS = 30  # So that one process serves a string of short turns.
_POWER_SECONDS = 30
_RETRY_SECONDS = 300

log = structlog.get_logger()


class Awake:
    def __init__(
        self,
        work: Work,
        off_mark: Path,
        hold: Callable[[Callable[[power.Way], None]], Awaitable[None]] = power.hold,
        is_on_mains: Callable[[], Awaitable[bool]] = power.is_on_mains,
    ) -> None:
        """`off_mark` keeps the setting for a bridge that starts with no gateway in reach."""
        self.problem: str | None = None
        self._work = work
        self._off_mark = trio.Path(off_mark)
        self._hold = hold
        self._is_on_mains = is_on_mains
        self._is_on = True
        self._is_held = False
        self._wanted_for: AwakeFor | None = None

    @property
    def held_for(self) -> AwakeFor | None:
        return self._wanted_for if self._is_held else None

    async def run(self) -> None:
        with suppress(OSError):
            self._is_on = not await self._off_mark.exists()
        while True:
            await self._until_wanted()
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._keep_holding)
                await self._until_unwanted()
                nursery.cancel_scope.cancel()

    async def _until_wanted(self) -> None:
        while True:
            seen = self._facts()
            if await self._is_wanted():
                return
            await self._rest(seen)

    async def _until_unwanted(self) -> None:
        ends = math.inf
        while True:
            seen = self._facts()
            if await self._is_wanted():
                ends = math.inf
            elif not self._is_on or self._wanted_for == "away" or trio.current_time() >= ends:
                return
            else:
                ends = min(ends, trio.current_time() + LINGER_SECONDS)
            with trio.move_on_at(ends):
                await self._rest(seen)

    def _facts(self) -> tuple[bool, bool | None, bool]:
        return self._work.in_progress, self._work.keep_awake, self._work.away

    async def _rest(self, seen: object) -> None:
        with trio.move_on_after(_POWER_SECONDS if self._work.away else math.inf):
            await self._work.changed.until(lambda: self._facts() != seen)

    async def _is_wanted(self) -> bool:
        work = self._work
        if work.keep_awake is not None and work.keep_awake != self._is_on:
            self._is_on = work.keep_awake
            with suppress(OSError):  # The gateway says it again on each link.
                await (self._off_mark.unlink() if self._is_on else self._off_mark.touch(0o600))
        if self._is_on and work.in_progress:
            self._wanted_for = "work"
        elif self._is_on and work.away and await self._is_on_mains():
            self._wanted_for = "away"
        else:
            return False
        return True

    async def _keep_holding(self) -> None:
        def held(_: power.Way) -> None:
            self._is_held, self.problem = True, None

        while True:
            try:
                await self._hold(held)
            except power.CannotHold as cause:
                if str(cause) != self.problem:
                    log.warning("cannot keep the machine awake", cause=str(cause))
                self.problem = str(cause)
            finally:
                self._is_held = False
            await trio.sleep(_RETRY_SECONDS)

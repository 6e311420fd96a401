"""A disk that keeps only what was synced, and does as it likes with the rest."""

import errno
import os
from collections.abc import Callable
from dataclasses import dataclass, field

import trio

from tools.sim.clocks import MachineClock
from tools.sim.stage import Life, Stage
from tools.sim.trace import Files, Write

_SECTOR_BYTES = 128  # Small, so that one batch spans several.


@dataclass
class _File:
    cached: bytes
    durable: bytes
    dirty: list[tuple[int, int]] = field(default_factory=list)


class Platter:
    """It outlives each bridge."""

    def __init__(self, stage: Stage) -> None:
        self.files: dict[str, _File] = {}
        self.free_bytes: int | None = None
        self._chance = stage.chance

    def durable(self) -> Files:
        return {name: file.durable for name, file in self.files.items()}

    def lose_power(self) -> None:
        """Each unsynced sector lands or not, in no order, and so does the file's new size."""
        chance = self._chance
        for file in self.files.values():
            if file.cached != file.durable:
                sizes = sorted((len(file.durable), len(file.cached)))
                size = chance.choice((*sizes, chance.randint(*sizes)))
                landing = chance.choice((0, 0.5, 0.9, 1, 1))
                sectors = [
                    (start, min(start + _SECTOR_BYTES, end))
                    for first, end in file.dirty
                    for start in range(first, end, _SECTOR_BYTES)
                ]
                file.dirty = [sector for sector in sectors if chance.random() < landing]
                _flush(file, size)
            file.cached = file.durable


def _flush(file: _File, size: int) -> None:
    ends = [len(file.durable), *(end for _, end in file.dirty)]
    is_unbroken = ends == [*(start for start, _ in file.dirty), size]
    if is_unbroken and size == len(file.cached) and file.cached.startswith(file.durable):
        file.durable, file.dirty = file.cached, []  # As below, without copying a long file twice.
        return
    stored = bytearray(file.durable[:size].ljust(size, b"\0"))
    for start, end in file.dirty:
        piece = file.cached[start : min(end, size)]
        stored[start : start + len(piece)] = piece
    file.durable, file.dirty = bytes(stored), []


def _os_error(code: int) -> OSError:
    return OSError(code, os.strerror(code))


class FakeDisk:
    """One bridge's view of the platter."""

    def __init__(
        self,
        stage: Stage,
        platter: Platter,
        clock: MachineClock,
        life: Life,
        kill: Callable[[], None],
        on_failure: Callable[[], None],
    ) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._platter = platter
        self._files = platter.files
        self._clock = clock
        self._life = life
        self._kill = kill
        self._on_failure = on_failure

    def names(self) -> list[str]:
        return list(self._files)

    def read(self, name: str) -> bytes:
        return self._files[name].cached

    def append(self, name: str, data: bytes) -> int:
        if not self._life.alive:
            return len(data)
        size = self._claim(len(data))
        short = size > 1 and self._chance.strikes("short write")
        size = self._chance.randrange(1, size) if short else size
        file, moment = self._files[name], self._clock.now()
        file.dirty.append((len(file.cached), len(file.cached) + size))
        file.cached += data[:size]
        written = Write(self._stage.time.now(), moment.wall_ms, moment.boot, data)
        self._stage.trace.writes.append(written)
        if short and self._chance.strikes("kill bridge"):
            self._kill()
        return size

    def rewrite(self, name: str, offset: int) -> None:
        if self._life.alive:
            self._files[name].dirty.append((offset, len(self._files[name].cached)))

    def truncate(self, name: str, size: int) -> None:
        if self._life.alive:
            self._files[name].cached = self._files[name].cached[:size]

    async def sync(self, name: str) -> None:
        await self._spin()
        file = self._files[name]
        if self._chance.strikes("failed sync"):
            file.dirty = []  # As on Linux: the pages stay readable, and are never written.
            raise self._fail(errno.EIO)
        _flush(file, len(file.cached))
        await trio.lowlevel.checkpoint()  # A crash can come between the sync and word of it.

    async def create(self, name: str, data: bytes) -> None:
        await self._spin()
        if self._claim(len(data)) < len(data):
            raise self._fail(errno.ENOSPC)
        self._files[name] = _File(data, data)
        await trio.lowlevel.checkpoint()

    async def _spin(self) -> None:
        slow = self._chance.strikes("slow sync")
        await trio.sleep(self._chance.uniform(0, 0.7) if slow else 0.002)
        await trio.lowlevel.checkpoint_if_cancelled()  # Killed after it was woken.

    def _claim(self, size: int) -> int:
        platter = self._platter
        if platter.free_bytes is None and self._chance.strikes("full disk"):
            platter.free_bytes = self._chance.randrange(2 * size)
        if platter.free_bytes is None:
            return size
        if platter.free_bytes == 0:
            raise self._fail(errno.ENOSPC)
        size = min(size, platter.free_bytes)
        platter.free_bytes -= size
        return size

    def _fail(self, code: int) -> OSError:
        self._on_failure()
        return _os_error(code)

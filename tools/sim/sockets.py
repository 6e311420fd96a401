"""The Unix socket between a hook and the bridge."""

from collections.abc import Callable

import trio

from actors.wakeup import Wakeup
from tools.sim.stage import Life


class _Pipe:
    def __init__(self) -> None:
        self.data = b""
        self.closed = False
        self.changed = Wakeup()

    def write(self, data: bytes) -> None:
        self.data += data
        self.changed.notify()

    async def read(self, most: int | None = None) -> bytes:
        await self.changed.until(lambda: self.data or self.closed)
        data = self.data[:most]
        self.data = self.data[len(data) :]
        return data


class Socket(trio.abc.Stream):
    """The stream methods are the bridge's end. `up` and `down` are the hook's."""

    def __init__(self, bridge: Life, on_output: Callable[[bytes], None]) -> None:
        self.bridge = bridge
        self.up, self.down = _Pipe(), _Pipe()
        self._on_output = on_output

    async def send_all(self, data: bytes | bytearray | memoryview) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self.down.closed or not self.bridge.alive:
            raise trio.BrokenResourceError
        self._on_output(bytes(data))
        self.down.write(bytes(data))
        await trio.lowlevel.cancel_shielded_checkpoint()

    async def receive_some(self, max_bytes: int | None = None) -> bytes:
        await trio.lowlevel.checkpoint()
        return await self.up.read(max_bytes)

    async def wait_send_all_might_not_block(self) -> None:
        await trio.lowlevel.checkpoint()

    async def aclose(self) -> None:
        self.close()

    def close(self) -> None:
        for pipe in (self.up, self.down):
            pipe.closed = True
            pipe.changed.notify()

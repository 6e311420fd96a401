"""Serving a Unix socket so that a bad client costs its own connection and nothing else."""

import os
import socket
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import structlog
import trio

from pagr.hook.pagr_hook import KNOCK_SUFFIX
from pagr.system.folders import make_private_folder

REQUEST_SECONDS = 10  # For a client to send its whole request.

_STEP_SECONDS = 1
_MAX_LINE_BYTES = 8192
_MAX_CONNECTIONS = 2000

log = structlog.get_logger()


class BadClient(Exception):
    pass


class Connection:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self.stream = stream
        self._unread = bytearray()
        self._seconds_left: float = REQUEST_SECONDS

    @property
    def has_hung_up(self) -> bool:
        """For a client that sends nothing after its request until it has been answered."""
        return isinstance(self.stream, trio.SocketStream) and self.stream.socket.is_readable()

    async def line(self) -> bytes:
        while (end := self._unread.find(b"\n", 0, _MAX_LINE_BYTES)) < 0:
            if len(self._unread) >= _MAX_LINE_BYTES:
                raise BadClient("the first line is too long")
            await self._fill()
        return (await self.exactly(end + 1))[:-1]

    async def exactly(self, size: int) -> bytes:
        while len(self._unread) < size:
            await self._fill()
        data = bytes(self._unread[:size])
        del self._unread[:size]
        return data

    async def _fill(self) -> None:
        """It waits in steps, so that time in which this process was frozen is not the client's."""
        data = None
        while data is None and self._seconds_left > 0:
            began = trio.current_time()
            with trio.move_on_after(_STEP_SECONDS):
                data = await self.stream.receive_some()
            self._seconds_left -= min(trio.current_time() - began, _STEP_SECONDS)
        if not data:
            raise BadClient("the request was never finished")
        self._unread += data


async def serve_socket(
    path: Path,
    handle: Callable[[Connection], Awaitable[None]],
    task_status: trio.TaskStatus[None],
) -> None:
    """The caller holds its service's lock, so a socket file that is already there is stale."""
    slots = trio.CapacityLimiter(_MAX_CONNECTIONS)
    knock = f"{path}{KNOCK_SUFFIX}"

    async def serve_one(stream: trio.SocketStream) -> None:
        with suppress(OSError):
            os.unlink(knock)  # This is how a hook tells a busy bridge from a frozen one.
        try:
            slots.acquire_nowait()
        except trio.WouldBlock:
            log.warning("dropped a connection", cause="too many are open")
            return
        try:
            await handle(Connection(stream))
        except (BadClient, trio.BrokenResourceError) as cause:
            log.info("dropped a connection", cause=str(cause))
        except Exception:
            log.exception("a connection failed")
        finally:
            slots.release()

    make_private_folder(path.parent)
    _remove(path)
    with trio.socket.socket(socket.AF_UNIX) as listening:
        await listening.bind(os.fspath(path))
        os.chmod(path, 0o600)
        listening.listen(_MAX_CONNECTIONS)
        task_status.started()
        try:
            await trio.serve_listeners(serve_one, [trio.SocketListener(listening)])
        finally:
            _remove(path)


def _remove(path: Path) -> None:
    with suppress(FileNotFoundError):
        path.unlink()

"""Serving a Unix socket so that a bad client costs its own connection and nothing else."""

import os
import socket
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from pathlib import Path

import msgspec
import structlog
import trio

from events.errors import PagrError
from events.wire.frames import MALFORMED
from pagr.control import Call, Failure, Reply
from pagr.home import make_private_folder

REQUEST_SECONDS = 10  # For a client to send its whole request.

_MAX_LINE_BYTES = 8192
_MAX_CONNECTIONS = 2000

Method = Callable[[Mapping[str, str]], Awaitable[object]]

log = structlog.get_logger()


class BadClient(Exception):
    pass


class Connection:
    def __init__(self, stream: trio.abc.Stream) -> None:
        self.stream = stream
        self._unread = bytearray()
        self._deadline = trio.current_time() + REQUEST_SECONDS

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
        with trio.move_on_at(self._deadline):
            if data := await self.stream.receive_some():
                self._unread += data
                return
        raise BadClient("the request was never finished")


async def answer_call(line: bytes, connection: Connection, methods: Mapping[str, Method]) -> None:
    try:
        call = msgspec.json.decode(line, type=Call)
    except MALFORMED:
        raise BadClient("the request is not a call") from None
    try:
        if call.method not in methods:
            hint = "If Pagr was upgraded, restart it with `pagr up`."
            raise PagrError("The running Pagr does not know this request.", hint)
        reply = Reply(await methods[call.method](call.params))
    except PagrError as error:
        reply = Reply(error=Failure(error.message, error.hint))
    await connection.stream.send_all(msgspec.json.encode(reply) + b"\n")


async def serve_socket(
    path: Path,
    handle: Callable[[Connection], Awaitable[None]],
    task_status: trio.TaskStatus[None],
) -> None:
    """The caller holds its service's lock, so a socket file that is already there is stale."""
    slots = trio.CapacityLimiter(_MAX_CONNECTIONS)

    async def serve_one(stream: trio.SocketStream) -> None:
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

"""The shared app-server's socket, which carries a WebSocket."""

import os
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from pathlib import Path

import trio
from trio_websocket import ConnectionClosed, WebSocketConnection, wrap_client_stream

from pagr.agents.codex.rpc import Client, RpcMessage
from pagr.agents.lines import Disconnected

# Joining a thread brings its whole running turn, with every diff and command output.
MAX_MESSAGE_BYTES = 64 << 20
HANDSHAKE_SECONDS = 3  # The library does not notice a server that dies meanwhile.


def default_home() -> Path:
    return Path(os.path.expanduser(os.environ.get("CODEX_HOME") or "~/.codex")).absolute()


def socket_path(codex_home: Path) -> Path:
    return codex_home / "app-server-control" / "app-server-control.sock"


class _WebSocketWire:
    def __init__(self, connection: WebSocketConnection) -> None:
        self._connection = connection

    async def send(self, message: bytes) -> None:
        try:
            await self._connection.send_message(message.decode())
        except ConnectionClosed:
            raise Disconnected("the connection ended") from None

    async def receive(self) -> bytes:
        try:
            message = await self._connection.get_message()
        except ConnectionClosed:
            raise Disconnected("the connection ended") from None
        return message.encode() if isinstance(message, str) else message


@asynccontextmanager
async def connect(
    codex_home: Path, hear: Callable[[RpcMessage], None] = lambda message: None
) -> AsyncIterator[Client]:
    """A client that is listening, and has yet to `initialize`.

    If the server is absent or goes away, the body is cancelled and `Disconnected` is raised.
    """
    try:
        # The link's target is short enough for a socket address, which its own path may not be.
        stream = await trio.open_unix_socket(os.path.realpath(socket_path(codex_home)))
    except OSError as error:
        raise Disconnected(error.strerror or "the socket cannot be opened") from None
    client = None
    try:
        async with stream, trio.open_nursery() as nursery:
            with trio.fail_after(HANDSHAKE_SECONDS):
                connection = await wrap_client_stream(
                    nursery, stream, "localhost", "/", max_message_size=MAX_MESSAGE_BYTES
                )
            client = Client(_WebSocketWire(connection))
            nursery.start_soon(client.listen, hear)
            yield client
            nursery.cancel_scope.cancel()
    except ExceptionGroup as group:
        if client is None:  # Bytes that are not WebSocket can fail the library in many ways.
            raise Disconnected("the socket does not speak WebSocket") from None
        _, others = group.split((Disconnected, ConnectionClosed))
        if others is None:
            raise Disconnected("the connection ended") from None
        raise (others.exceptions[0] if len(others.exceptions) == 1 else others) from None

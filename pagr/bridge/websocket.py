"""The bridge's end of the WebSocket."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import urlsplit

from trio_websocket import ConnectionClosed, WebSocketConnection

from actors.ports import Link, LinkClosed
from events.wire.frames import MAX_FRAME_BYTES
from pagr.net import tls
from pagr.net.addresses import is_loopback
from pagr.net.websocket import SocketTrouble, open_websocket
from pagr.state.home import Home
from pagr.state.identity import Identity


class _ClientLink:
    def __init__(self, connection: WebSocketConnection) -> None:
        self._connection = connection

    async def send(self, text: str) -> None:
        try:
            await self._connection.send_message(text)
        except ConnectionClosed as closed:
            raise _as_link_closed(closed) from None

    async def receive(self) -> str:
        try:
            message = await self._connection.get_message()
        except ConnectionClosed as closed:
            raise _as_link_closed(closed) from None
        if isinstance(message, bytes):
            raise LinkClosed("the gateway sent a binary message")
        return message

    async def close(self, code: int) -> None:
        await self._connection.aclose(code)


def _as_link_closed(closed: ConnectionClosed) -> LinkClosed:
    code = closed.reason.code if closed.reason else None
    return LinkClosed(f"the link closed with code {code}", code)


@asynccontextmanager
async def dial(url: str) -> AsyncIterator[Link]:
    try:
        address = urlsplit(url)
        if address.scheme != "wss" and not is_loopback(address.hostname):
            raise LinkClosed("a gateway on another machine needs a wss:// address")
        trust = tls.client_context(_ca_file()) if address.scheme == "wss" else None
    except (OSError, ValueError) as error:
        raise _unreachable(tls.in_words(error)[:300]) from None
    try:
        async with open_websocket(url, trust, 15 if trust else 3, MAX_FRAME_BYTES) as connection:
            yield _ClientLink(connection)
    except SocketTrouble as trouble:
        raise _unreachable(str(trouble)) from None


def _ca_file() -> Path | None:
    """Read for each link, since `pagr connect` can change it under a running bridge."""
    remembered = Identity(Home.locate()).config().ca_file
    return Path(remembered) if remembered and Path(remembered).exists() else None


def _unreachable(cause: str) -> LinkClosed:
    return LinkClosed(f"cannot reach the gateway: {cause}")

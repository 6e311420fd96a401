"""The bridge's end of the WebSocket."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

from trio_websocket import ConnectionClosed, HandshakeError, WebSocketConnection, open_websocket_url

from actors.ports import Link, LinkClosed
from events.wire.frames import MAX_FRAME_BYTES
from pagr.addresses import is_loopback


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
        opening = open_websocket_url(
            url,
            max_message_size=MAX_FRAME_BYTES,
            # The library does not notice a server that dies during the handshake.
            connect_timeout=3 if is_loopback(address.hostname) else 15,
            disconnect_timeout=1,
        )
        async with opening as connection:
            yield _ClientLink(connection)
    except HandshakeError as error:
        cause: BaseException = error
        while cause.__cause__:  # The innermost says "connection refused", or what TLS disliked.
            cause = cause.__cause__
            cause = cause.exceptions[0] if isinstance(cause, BaseExceptionGroup) else cause
        raise LinkClosed(f"cannot reach the gateway: {str(cause) or repr(cause)}") from None
    except (ValueError, ExceptionGroup) as error:
        # Bytes that are not WebSocket can fail the library's own reader task in many ways.
        raise LinkClosed(f"the link failed: {error!r}") from None

"""The bridge's end of the WebSocket."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from urllib.parse import SplitResult, urlsplit

import trio
from trio_websocket import (
    ConnectionClosed,
    ConnectionRejected,
    WebSocketConnection,
    wrap_client_stream,
)

from actors.ports import Link, LinkClosed
from events.wire.frames import MAX_FRAME_BYTES
from pagr import tls
from pagr.addresses import is_loopback
from pagr.home import Home
from pagr.identity import Identity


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
        # The library does not notice a server that dies during the handshake.
        deadline = trio.current_time() + (3 if address.scheme == "ws" else 15)
        with trio.fail_at(deadline):
            stream = await _open_stream(address)
    except (OSError, ValueError, trio.BrokenResourceError, trio.TooSlowError) as error:
        raise _unreachable(error) from None
    resource = (address.path or "/") + (f"?{address.query}" if address.query else "")
    callers_error: Exception | None = None  # Kept out of the nursery, which would wrap it.
    try:
        async with trio.open_nursery() as nursery:
            with trio.fail_at(deadline):
                connection = await wrap_client_stream(
                    nursery, stream, address.netloc, resource, max_message_size=MAX_FRAME_BYTES
                )
            try:
                yield _ClientLink(connection)
            except Exception as error:
                callers_error = error
            with trio.move_on_after(1):
                await connection.aclose()
            nursery.cancel_scope.cancel()
    except ExceptionGroup as errors:
        # Bytes that are not WebSocket can fail the library's own reader task in many ways.
        raise callers_error or _unreachable(errors.exceptions[0]) from None
    finally:
        await trio.aclose_forcefully(stream)
    if callers_error:
        raise callers_error


async def _open_stream(
    address: SplitResult,
) -> trio.SocketStream | trio.SSLStream[trio.SocketStream]:
    """TLS is begun here, because the library would hide a bad certificate behind a timeout."""
    host = address.hostname or ""
    if address.scheme != "wss":
        return await trio.open_tcp_stream(host, address.port or 80)
    stream = await trio.open_ssl_over_tcp_stream(
        host, address.port or 443, https_compatible=True, ssl_context=tls.client_context(_ca_file())
    )
    try:
        await stream.do_handshake()
    except BaseException:
        await trio.aclose_forcefully(stream)
        raise
    return stream


def _ca_file() -> Path | None:
    """Read for each link, since `pagr connect` can change it under a running bridge."""
    remembered = Identity(Home.locate()).config().ca_file
    return Path(remembered) if remembered and Path(remembered).exists() else None


def _unreachable(error: Exception) -> LinkClosed:
    if isinstance(error, ConnectionRejected):
        cause = f"its address answers HTTP {error.status_code}"
    elif isinstance(error, trio.TooSlowError):
        cause = "it did not answer in time"
    else:
        cause = tls.in_words(error)[:200]
    return LinkClosed(f"cannot reach the gateway: {cause}")

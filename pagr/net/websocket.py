"""A client's WebSocket, by the same proxy and TLS rules as every other connection."""

import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from urllib.parse import urlsplit

import trio
from trio_websocket import ConnectionRejected, WebSocketConnection, wrap_client_stream

from pagr.net import tls
from pagr.net.streams import open_stream


class SocketTrouble(Exception):
    """Its message is the cause in words. It never holds the address, which may be a secret."""


@asynccontextmanager
async def open_websocket(
    url: str, trust: ssl.SSLContext | None, seconds: float, max_bytes: int
) -> AsyncIterator[WebSocketConnection]:
    """With TLS, unless `trust` is None. The opening may take `seconds`."""
    deadline = trio.current_time() + seconds  # The library misses a death during the handshake.
    try:
        address = urlsplit(url)
        port = address.port or (443 if trust else 80)
        with trio.fail_at(deadline):  # The library would hide a bad certificate behind a timeout.
            stream = await open_stream(address.hostname or "", port, trust)
    except (OSError, ValueError, trio.BrokenResourceError, trio.TooSlowError) as error:
        raise _trouble(error) from None
    resource = (address.path or "/") + (f"?{address.query}" if address.query else "")
    callers_error: Exception | None = None  # Kept out of the nursery, which would wrap it.
    try:
        async with trio.open_nursery() as nursery:
            with trio.fail_at(deadline):
                connection = await wrap_client_stream(
                    nursery, stream, address.netloc, resource, max_message_size=max_bytes
                )
            try:
                yield connection
            except Exception as error:
                callers_error = error
            with trio.move_on_after(1):
                await connection.aclose()
            nursery.cancel_scope.cancel()
    except ExceptionGroup as errors:
        # Bytes that are not WebSocket can fail the library's own reader task in many ways.
        raise callers_error or _trouble(errors.exceptions[0]) from None
    finally:
        await trio.aclose_forcefully(stream)
    if callers_error:
        raise callers_error


def _trouble(error: Exception) -> SocketTrouble:
    if isinstance(error, ConnectionRejected):
        return SocketTrouble(f"its address answers HTTP {error.status_code}")
    if isinstance(error, trio.TooSlowError):
        return SocketTrouble("it did not answer in time")
    if isinstance(tls.root_cause(error), OSError):
        return SocketTrouble(tls.in_words(error)[:300])
    return SocketTrouble(f"the connection failed ({type(error).__name__})")

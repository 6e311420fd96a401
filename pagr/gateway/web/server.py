"""Serving HTTP so that a bad client costs its own connection and nothing else.

hypercorn's own `serve` runs every connection in one nursery, where an error in any ends them all.
So connections are accepted here, and each is handed to hypercorn by itself.
"""

import logging
import math
import socket
from collections.abc import Awaitable, Callable
from functools import partial

import hypercorn
import structlog
import trio
from hypercorn.app_wrappers import ASGIWrapper
from hypercorn.trio.tcp_server import TCPServer
from hypercorn.trio.worker_context import WorkerContext
from hypercorn.typing import ConnectionState
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from events.wire.frames import MAX_FRAME_BYTES

HEADERS_SECONDS = 10  # For a request's headers, from when the connection opened or fell idle.
BODY_SECONDS = 30  # For its whole body, however it drips: the largest takes 26 kbit/s.

_GRACE_SECONDS = 1
_BACKLOG = 1024

log = structlog.get_logger()


async def serve_http(
    app: ASGIApp, listening: list[socket.socket], until: Callable[[], Awaitable[None]]
) -> None:
    """Once `until` returns, requests that are under way get a moment to end."""
    config, worker = hypercorn.Config(), WorkerContext(max_requests=None)
    config.errorlog = logging.getLogger("hypercorn")
    config.include_server_header = False
    config.keep_alive_timeout = HEADERS_SECONDS
    config.websocket_max_message_size = MAX_FRAME_BYTES

    async def serve_one(stream: trio.SocketStream) -> None:
        watch = _Watch(app)
        server = TCPServer(ASGIWrapper(watch), config, worker, ConnectionState({}), stream)  # type: ignore[arg-type]
        try:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(watch.drop_when_overdue, stream, nursery.cancel_scope)
                await server.run()
                nursery.cancel_scope.cancel()
        except* Exception:
            log.exception("a connection failed")

    for each in listening:
        each.listen(_BACKLOG)
    listeners = [trio.SocketListener(trio.socket.from_stdlib_socket(each)) for each in listening]
    accept = partial(trio.serve_listeners, serve_one, listeners)
    async with trio.open_nursery() as connections:
        async with trio.open_nursery() as accepting:
            accepting.start_soon(partial(accept, handler_nursery=connections))
            await until()
            accepting.cancel_scope.cancel()
        await worker.terminated.set()
        connections.cancel_scope.deadline = trio.current_time() + _GRACE_SECONDS


class _Watch:
    """One connection's deadline. It has none only while every request on it has arrived whole."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._deadlines: dict[object, float] = {}  # HTTP/2 has several requests at once.
        self._patience = trio.CancelScope()
        self._reset()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = object()

        async def receive_watched() -> Message:
            message = await receive()
            if request in self._deadlines and not message.get("more_body"):
                self._deadlines[request] = math.inf
                self._reset()
            return message

        async def send_watched(message: Message) -> None:
            # If a response ends before its request, hypercorn drops the connection unannounced,
            # and with it the client's next request. So the refusal goes out, and its end waits.
            if message["type"] == "http.response.body" and not message.get("more_body"):
                await send({**message, "more_body": True})
                while self._deadlines[request] < math.inf:
                    await receive_watched()
                message = {"type": "http.response.body"}
            await send(message)

        self._deadlines[request] = trio.current_time() + BODY_SECONDS
        self._reset()
        try:
            await self._app(scope, receive_watched, send_watched)
        finally:
            del self._deadlines[request]
            self._reset()

    async def drop_when_overdue(self, stream: trio.SocketStream, tasks: trio.CancelScope) -> None:
        try:
            with self._patience:
                await trio.sleep_forever()
            log.info("dropped a connection", cause="the request was never finished")
        finally:
            tasks.cancel()
            await trio.aclose_forcefully(stream)  # hypercorn's writes cannot be cancelled.

    def _reset(self) -> None:
        # hypercorn closes an idle connection first, unless it is stuck or speaks HTTP/2.
        idle = trio.current_time() + HEADERS_SECONDS + _GRACE_SECONDS
        self._patience.deadline = min(self._deadlines.values(), default=idle)

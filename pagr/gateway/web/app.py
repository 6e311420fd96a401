"""The routes that the gateway serves."""

from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from actors.ports import LinkClosed
from events.wire.frames import CLOSE_POLICY_VIOLATION, CLOSE_TOO_BIG, MAX_FRAME_BYTES
from pagr.gateway.bridges import Bridges

BRIDGE_ROUTE = "/v1/bridge"

_MAX_BODY_BYTES = 64 << 10


class _ServerLink:
    def __init__(self, socket: WebSocket) -> None:
        self._socket = socket

    async def send(self, text: str) -> None:
        try:
            await self._socket.send_text(text)
        except (WebSocketDisconnect, RuntimeError):
            raise LinkClosed("the bridge has left") from None

    async def receive(self) -> str:
        message = await self._socket.receive()
        if message["type"] != "websocket.receive":
            raise LinkClosed("the bridge has left")
        text = message.get("text")
        # The server's own limit counts characters rather than bytes.
        if not isinstance(text, str) or len(text.encode()) > MAX_FRAME_BYTES:
            await self.close(CLOSE_TOO_BIG if text else CLOSE_POLICY_VIOLATION)
            raise LinkClosed("the message is binary or too large")
        return text

    async def close(self, code: int) -> None:
        try:
            await self._socket.close(code)
        except (WebSocketDisconnect, RuntimeError):
            raise LinkClosed("the bridge has left") from None


def build_app(bridges: Bridges) -> Starlette:
    async def health(_: Request) -> Response:
        return PlainTextResponse("Pagr's gateway is running.\n")

    async def bridge(socket: WebSocket) -> None:
        await socket.accept()
        await bridges.serve(_ServerLink(socket))

    routes = [Route("/", health), Route("/healthz", health), WebSocketRoute(BRIDGE_ROUTE, bridge)]
    return Starlette(routes=routes, max_body_size=_MAX_BODY_BYTES)

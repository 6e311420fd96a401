"""The routes that bridges use. They prove themselves by key, so no cookie counts here."""

import msgspec
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket, WebSocketDisconnect

from actors.ports import LinkClosed
from events.moments import to_iso
from events.signing import is_signed
from events.wire import pairing as wire
from events.wire.frames import (
    CLOSE_POLICY_VIOLATION,
    CLOSE_TOO_BIG,
    MALFORMED,
    MAX_FRAME_BYTES,
    PROTOCOL_VERSION,
)
from events.wire.heads import HEADS_ROUTE, HeadsQuery, HeadsReply
from pagr.gateway.bridges.heads import accept_losses
from pagr.gateway.bridges.pairing import start_pairing
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.context import Context
from pagr.gateway.store.attempts import TooManyAttempts
from pagr.gateway.store.patience import patient_transaction

BRIDGE_ROUTE = "/v1/bridge"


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


def bridge_routes(context: Context, bridges: Bridges) -> list[BaseRoute]:
    async def link(socket: WebSocket) -> None:
        await socket.accept()
        await bridges.serve(_ServerLink(socket))

    async def start(request: Request) -> Response:
        try:
            asked = msgspec.json.decode(await request.body(), type=wire.PairingStart)
        except MALFORMED as cause:
            return _json({"error": f"The request cannot be read: {cause}"}, 400)
        if asked.protocol_version not in (None, PROTOCOL_VERSION):
            return _json({"error": f"This gateway speaks protocol {PROTOCOL_VERSION}."}, 426)
        try:
            async with patient_transaction(context.store):
                offer = start_pairing(context, asked.device_name, asked.public_key)
        except TooManyAttempts as error:
            headers = {"Retry-After": str(error.seconds)}
            return _json({"error": f"{error.message} {error.hint}"}, 429, headers)
        code, page = f"{offer.code[:4]}-{offer.code[4:]}", f"{request.state.site.origin}/devices"
        return _json(wire.PairingOffer(offer.id, code, page, to_iso(offer.until_ms)))

    async def status(request: Request) -> Response:
        found = context.store.pairings.find(request.path_params["pairing_id"], context.wall_ms())
        if found is None or found.device_id is None:
            return _json(wire.PairingStatus("pending" if found else "expired"))
        url = "ws" + request.state.site.origin.removeprefix("http") + BRIDGE_ROUTE
        user_id, keys = context.store.owner.user_id(), bridges.notary.server_keys
        return _json(wire.PairingStatus("completed", found.device_id, user_id, url, keys, True))

    async def withdraw(request: Request) -> Response:
        pairings, pairing_id = context.store.pairings, request.path_params["pairing_id"]
        if pairings.find(pairing_id, context.wall_ms()):
            async with patient_transaction(context.store):
                pairings.withdraw(pairing_id)
        return Response(status_code=204)

    async def heads(request: Request) -> Response:
        try:
            query = msgspec.json.decode(await request.body(), type=HeadsQuery)
        except MALFORMED as cause:
            return _json({"error": f"The request cannot be read: {cause}"}, 400)
        device = context.store.devices.find(query.device_id)
        is_own = device and is_signed(device.public_key, query.claim(), query.signature)
        if not (device and is_own) or device.revoked:
            return _json({"error": "That is not a paired machine's signature."}, 401)
        if query.accept:
            async with patient_transaction(context.store):
                accept_losses(context, device.id, query.accept)
        kept = msgspec.json.encode(context.store.heads.of(device.id))
        proof = bridges.notary.sign(query.reply_claim(kept))
        return _json(HeadsReply(msgspec.Raw(kept), proof.key_id, proof.signature))

    return [
        WebSocketRoute(BRIDGE_ROUTE, link),
        Route(wire.START_ROUTE, start, methods=["POST"]),
        Route(wire.STATUS_ROUTE, status),
        Route(wire.STATUS_ROUTE, withdraw, methods=["DELETE"]),
        Route(HEADS_ROUTE, heads, methods=["POST"]),
    ]


def _json(body: object, status: int = 200, headers: dict[str, str] | None = None) -> Response:
    return Response(msgspec.json.encode(body), status, headers, "application/json")

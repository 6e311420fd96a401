"""The real gateway's WebSocket, approached by clients that are not its bridge."""

import json
import socket
from urllib.parse import urlsplit

import pytest
import trio
from trio_websocket import ConnectionClosed, open_websocket_url


async def closing_code(link):
    with pytest.raises(ConnectionClosed) as closed, trio.fail_after(10):
        while True:
            await link.get_message()
    return closed.value.reason.code


async def test_bad_clients_cost_only_their_own_connections(pagr, telegram):
    config = json.loads(pagr.home.config.read_text())
    url, device = config["gatewayUrl"], config["deviceId"]
    hook = pagr.agent.ask("pnpm add zod")
    telegram.wait_for("Wants to run")

    for message, code in [("garbage", 4001), ("[" * 100_000, 4001), (b"\xff", 1008)]:
        async with open_websocket_url(url) as link:
            await link.send_message(message)
            assert await closing_code(link) == code
    for oversized in ("x" * 300_000, "é" * 200_000):
        async with open_websocket_url(url) as link:
            await link.send_message(oversized)
            assert await closing_code(link) == 1009
    async with open_websocket_url(url) as link:
        await link.send_message(json.dumps({"kind": "auth.request", "deviceId": device}))
        nonce = json.loads(await link.get_message())["nonce"]
        forged = {"deviceId": device, "nonce": nonce, "signature": "A" * 86}
        versions = {"bridgeVersion": "1", "protocolVersion": 1}
        await link.send_message(json.dumps({"kind": "auth.response"} | forged | versions))
        assert json.loads(await link.get_message())["error"] == "bad_signature"
        assert await closing_code(link) == 4001

    address = ("127.0.0.1", urlsplit(url).port)
    with socket.create_connection(address) as noise, socket.create_connection(address) as half:
        noise.sendall(bytes(range(256)) * 10)
        half.sendall(b"GET /v1/bridge HTTP/1.1\r\nUpgrade: webso")
        async with open_websocket_url(url) as link:
            await link._stream.send_all(b"\x81\xfe\x10\x00half a frame")
            telegram.say("yes")
            assert hook.behavior() == "allow"

    assert (pagr.home.diagnostics / "bridge.log").read_text().count("connected to the gateway") == 1

"""The whole gateway in this process, so that a race can be forced and a limit shortened."""

import json
import sqlite3
from contextlib import asynccontextmanager, closing, suppress

import httpx
import pytest
import trio
import trio.testing
from wsproto import ConnectionType, WSConnection, events

from pagr.gateway import daemon
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.store.opening import open_store
from pagr.gateway.store.patience import patient_transaction
from pagr.state.home import Home
from tools.revocations import revoke_repeatedly

OFFER = {"deviceName": "laptop", "publicKey": "A" * 43}
POST = b"POST /sign-in HTTP/1.1\r\nHost: 127.0.0.1:%d\r\nContent-Length: 400\r\n\r\n"
UPGRADE = (
    b"GET /v1/bridge HTTP/1.1\r\nHost: x\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
    b"Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n"
)


@asynccontextmanager
async def gateway(scratch):
    """Yields its context. Whatever ends the gateway fails the test."""
    stop, (tell, ready) = trio.Event(), trio.open_memory_channel(1)
    alone = daemon.Standalone("127.0.0.1", None, tell.send_nowait)
    with trio.fail_after(60):
        async with trio.open_nursery() as nursery:
            nursery.start_soon(daemon.serve_gateway, Home(scratch.state), 0, stop, alone)
            context = await ready.receive()
            yield context
            async with client(context) as http:
                assert (await http.get("/healthz")).status_code == 200
            stop.set()


def client(context):
    address = f"http://127.0.0.1:{context.port}"
    return httpx.AsyncClient(base_url=address, trust_env=False, verify=False, timeout=30)


async def sign_in(context, http):
    async with patient_transaction(context.store):
        context.store.tokens.add("session", "browser", context.wall_ms(), 600_000)
    http.cookies.set(f"pagr-{context.store.owner.user_id()[-8:]}", "browser")


async def open_websocket(context):
    stream = await trio.open_tcp_stream("127.0.0.1", context.port)
    codec = WSConnection(ConnectionType.CLIENT)
    await stream.send_all(codec.send(events.Request("localhost", "/v1/bridge")))
    while not list(codec.events()):
        codec.receive_data(await stream.receive_some())
    return stream, codec


async def read_to_end(stream):
    said = b""
    async with stream:
        with suppress(trio.BrokenResourceError):
            async for data in stream:
                said += data
    return said


@pytest.fixture
def short_limits(monkeypatch):
    monkeypatch.setattr("pagr.gateway.web.server.HEADERS_SECONDS", 0.5)
    monkeypatch.setattr("pagr.gateway.web.server.BODY_SECONDS", 2)


async def test_both_ends_closing_a_websocket_at_once_costs_only_that_connection(
    scratch, monkeypatch
):
    """The server's reply to a close is held until the handler is shutting the socket."""
    replying, shutting, collided = trio.Event(), trio.Event(), trio.Event()
    send_all, send_eof = trio.SocketStream.send_all, trio.SocketStream.send_eof

    async def late_reply(stream, data):
        if data[:2] != b"\x88\x02":  # The server's close frame. A client's is masked.
            return await send_all(stream, data)
        replying.set()
        await shutting.wait()
        with pytest.raises(trio.BusyResourceError) as collision:
            await send_all(stream, data)
        collided.set()
        raise collision.value

    async def slow_shutting(stream):
        if not shutting.is_set():
            with stream._send_conflict_detector:  # As trio holds it, but for longer.
                shutting.set()
                await collided.wait()
        await send_eof(stream)

    async def refuse(*_):
        await replying.wait()

    monkeypatch.setattr(trio.SocketStream, "send_all", late_reply)
    monkeypatch.setattr(trio.SocketStream, "send_eof", slow_shutting)
    monkeypatch.setattr(Bridges, "_sign_in", refuse)
    async with gateway(scratch) as context:
        stream, codec = await open_websocket(context)
        await stream.send_all(codec.send(events.CloseConnection(1000)))
        await read_to_end(stream)
        assert collided.is_set()


async def test_a_header_that_the_server_cannot_read_costs_only_that_connection(scratch):
    async with gateway(scratch) as context:
        stream = await trio.open_tcp_stream("127.0.0.1", context.port)
        await stream.send_all(UPGRADE + "Sec-WebSocket-Protocol: é\r\n\r\n".encode())
        assert b" 101 " not in await read_to_end(stream)


async def test_a_bug_in_a_bridges_session_costs_only_that_connection(scratch, monkeypatch):
    monkeypatch.setattr(Bridges, "_sign_in", lambda *_: 1 / 0)
    async with gateway(scratch) as context:
        stream = await trio.open_tcp_stream("127.0.0.1", context.port)
        await stream.send_all(UPGRADE + b"\r\n")
        assert (await read_to_end(stream)).endswith((1011).to_bytes(2))


async def test_a_storage_fault_in_a_page_still_ends_the_gateway(scratch):
    with pytest.RaisesGroup(sqlite3.OperationalError, flatten_subgroups=True):
        async with gateway(scratch) as context, client(context) as http:
            context.store._db.execute("PRAGMA query_only = ON")
            await http.post("/v1/devices/pair/start", json=OFFER)
            await trio.sleep_forever()


async def test_requests_that_never_finish_are_dropped(scratch, short_limits):
    async def is_dropped(start, drip):
        stream = await trio.open_tcp_stream("127.0.0.1", context.port)
        await stream.send_all(start)

        async def keep_dripping():
            with suppress(trio.BrokenResourceError, trio.ClosedResourceError):
                while drip:
                    await trio.sleep(0.1)
                    await stream.send_all(drip)

        async with trio.open_nursery() as dripping:
            dripping.start_soon(keep_dripping)
            with trio.fail_after(20):
                assert b"HTTP/1.1" not in await read_to_end(stream)

    async with gateway(scratch) as context, trio.open_nursery() as nursery:
        post = POST % context.port
        chunked = post.replace(b"Content-Length: 400", b"Transfer-Encoding: chunked")
        for case in [
            (b"", b""),
            (b"GET / HTTP/1.1\r\nX: ", b"x"),
            (post + b"csrf=", b""),
            (post, b"x"),
            (chunked, b"1\r\nx\r\n"),
            (b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n", b""),
        ]:
            nursery.start_soon(is_dropped, *case)


@pytest.mark.parametrize(
    ("change", "size", "status"),
    [
        ((b"\r\n\r\n", b"\r\nOrigin: null\r\n\r\n"), 400, b" 403 "),
        ((b"127.0.0.1", b"elsewhere.test"), 400, b" 421 "),
        ((b"/sign-in", b"/v1/nowhere"), 400, b" 405 "),
        ((b"", b""), 4_000_000, b" 413 "),
    ],
)
async def test_a_refusal_comes_before_the_body_and_does_not_cost_the_next_request(
    scratch, change, size, status
):
    async with gateway(scratch) as context:
        post = (POST % context.port).replace(*change).replace(b": 400", b": %d" % size)
        stream = await trio.open_tcp_stream("127.0.0.1", context.port)
        await stream.send_all(post)
        assert status in await stream.receive_some()
        await trio.testing.wait_all_tasks_blocked()
        await stream.send_all(b"x" * size)
        await stream.send_all(b"GET /healthz HTTP/1.1\r\nHost: x\r\nConnection: close\r\n\r\n")
        assert b"HTTP/1.1 200 " in await read_to_end(stream)


async def test_a_slow_post_is_answered(scratch, monkeypatch):
    monkeypatch.setattr("pagr.gateway.web.server.HEADERS_SECONDS", 0.5)

    async def slowly():
        for start in range(4):
            await trio.sleep(0.5)
            yield body[start * 50 : start * 50 + 50]

    body = json.dumps(OFFER).encode().ljust(200)
    async with gateway(scratch) as context, client(context) as http:
        assert (await http.post("/v1/devices/pair/start", content=slowly())).status_code == 200


async def test_websockets_and_event_streams_outlast_the_limits(scratch, short_limits):
    async with gateway(scratch) as context, client(context) as http:
        await sign_in(context, http)
        stream, codec = await open_websocket(context)
        async with stream, http.stream("GET", "/events") as response:
            end = trio.current_time() + 3
            chunks = response.aiter_raw()
            while trio.current_time() < end:
                assert await anext(chunks)
            await stream.send_all(codec.send(events.TextMessage("garbage")))
            assert b"invalid_frame" in await stream.receive_some()


async def test_the_database_is_pruned_at_start_and_then_again(scratch, monkeypatch):
    async def is_pruned(store, ref):
        while store.runs.subject_of("sms", ref):  # noqa: ASYNC110
            await trio.sleep(0.02)

    def add_old(store, ref):
        store._db.execute("PRAGMA foreign_keys = OFF")  # A real channel would be polled.
        with store.transaction():
            store.runs.note_message("sms", ref, "run")
            store._db.execute("INSERT INTO run_messages_noticed VALUES ('sms', ?, 1)", (ref,))

    with closing(open_store(Home(scratch.state))) as store:
        add_old(store, "before")
        async with gateway(scratch):
            await is_pruned(store, "before")
        monkeypatch.setattr("pagr.gateway.upkeep.PRUNE_SECONDS", 0.1)
        async with gateway(scratch):
            for ref in ("during", "later"):
                add_old(store, ref)
                await is_pruned(store, ref)


def test_revoking_an_online_machine_under_load(tmp_path):
    assert revoke_repeatedly(tmp_path.resolve(), rounds=5, load=1)["revoked"] == 5

"""A socket that is absent or misbehaves is a disconnection, and never a crash."""

import socket
import tempfile
from pathlib import Path

import pytest
import trio
from trio_websocket import wrap_server_stream

from pagr.agents.codex import control_socket
from pagr.agents.lines import Disconnected


@pytest.fixture
def listener(tmp_path):
    link = control_socket.socket_path(tmp_path)
    link.parent.mkdir()
    with tempfile.TemporaryDirectory() as short, socket.socket(socket.AF_UNIX) as listening:
        link.symlink_to(Path(short, "socket"))
        listening.bind(f"{short}/socket")
        listening.listen()
        yield listening


async def attach(home):
    async with control_socket.connect(home) as client:
        await client.initialize()


async def hang_up(stream, nursery):
    await stream.aclose()


async def talk_nonsense(stream, nursery):
    await stream.send_all(b"\x00 nonsense\r\n\r\n")


async def refuse(stream, nursery):
    await (await wrap_server_stream(nursery, stream)).reject(403)


async def say_too_much(stream, nursery):
    connection = await (await wrap_server_stream(nursery, stream)).accept()
    await connection.send_message("x" * 2000)


async def test_no_socket(tmp_path):
    with pytest.raises(Disconnected):
        await attach(tmp_path)


@pytest.mark.parametrize("behave", [hang_up, talk_nonsense, refuse, say_too_much])
async def test_a_bad_server(tmp_path, listener, nursery, monkeypatch, behave):
    monkeypatch.setattr(control_socket, "MAX_MESSAGE_BYTES", 1000)
    monkeypatch.setattr(control_socket, "HANDSHAKE_SECONDS", 0.5)

    async def serve():
        accepted, _ = await trio.socket.from_stdlib_socket(listener).accept()
        async with trio.SocketStream(accepted) as stream:
            await behave(stream, nursery)
            await trio.sleep_forever()

    nursery.start_soon(serve)
    with pytest.raises(Disconnected), trio.fail_after(5):
        await attach(tmp_path)

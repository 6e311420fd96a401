"""Listening in on a socket, and reading the WebSocket messages in what was heard."""

import select
import socket
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from wsproto.frame_protocol import FrameProtocol, Opcode


class Chunk(NamedTuple):
    from_client: bool
    data: bytes


class Tap:
    """Passes each connection on to `target`, for as long as this process lives."""

    def __init__(self, address: str | tuple[str, int], target: str | tuple[str, int]) -> None:
        self.connections: list[list[Chunk]] = []
        self._target = target
        self._family = socket.AF_UNIX if isinstance(address, str) else socket.AF_INET
        self._listener = socket.create_server(address, family=self._family)
        threading.Thread(target=self._accept, daemon=True).start()

    def _accept(self) -> None:
        while True:
            client, _ = self._listener.accept()
            self.connections.append([])
            arguments = (client, self.connections[-1])
            threading.Thread(target=self._relay, args=arguments, daemon=True).start()

    def _relay(self, client: socket.socket, heard: list[Chunk]) -> None:
        with client, socket.socket(self._family) as server, suppress(ConnectionError):
            server.connect(self._target)
            while True:
                source = select.select([client, server], [], [])[0][0]
                if not (data := source.recv(65536)):
                    return
                heard.append(Chunk(source is client, data))
                (server if source is client else client).sendall(data)


def said_by(client: bool, heard: list[Chunk]) -> str:
    return b"".join(data for from_client, data in heard if from_client == client).decode()


def websocket_messages(heard: list[Chunk]) -> Iterator[tuple[bool, str]]:
    """In order, each with whether the client sent it."""
    readers = {side: FrameProtocol(client=not side, extensions=[]) for side in (True, False)}
    heads, texts = {True: b"", False: b""}, {True: "", False: ""}
    for side, data in list(heard):
        if b"\r\n\r\n" not in heads[side]:
            heads[side] += data
            data = heads[side].partition(b"\r\n\r\n")[2]
        readers[side].receive_bytes(data)
        for frame in readers[side].received_frames():
            if frame.opcode is Opcode.TEXT:
                texts[side] += str(frame.payload)
                if frame.message_finished:
                    yield side, texts[side]
                    texts[side] = ""

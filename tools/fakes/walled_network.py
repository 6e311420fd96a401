"""A network on loopback whose hosts have made-up names, and can be reached only by proxy."""

import base64
import ssl
import threading
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from queue import SimpleQueue
from typing import Self
from urllib.parse import quote, urlsplit

import trio
from trio.abc import Stream

from tools.drivers.tls_proxy import write_certificates

USER = "sam"
PASSWORD = "hunter2/@: #x"
CERTIFIED = ("gateway.test", "chat.test", "localhost")

Handler = Callable[[Stream], Awaitable[None]]

_ENDED = (trio.BrokenResourceError, trio.ClosedResourceError, OSError, EOFError)


class WalledNetwork:
    """Serves from a background thread while it is entered."""

    def __init__(self, folder: Path, *other_names: str) -> None:
        folder.mkdir()
        write_certificates(folder, *CERTIFIED, *other_names)
        self.ca_file = folder / "ca.pem"
        self.asked: list[str] = []  # Each "host:port" that a proxy was asked for.
        self.password: str | None = PASSWORD  # With None, the proxies let anyone in.
        self._ports: dict[str, int] = {}
        self._tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        self._tls.load_cert_chain(folder / "fullchain.pem", folder / "privkey.pem")

    def __enter__(self) -> Self:
        started: SimpleQueue[tuple[trio.lowlevel.TrioToken, trio.Nursery]] = SimpleQueue()

        async def run() -> None:
            async with trio.open_nursery() as nursery:
                started.put((trio.lowlevel.current_trio_token(), nursery))
                await trio.sleep_forever()

        self._thread = threading.Thread(target=trio.run, args=[run], daemon=True)
        self._thread.start()
        self._token, self._nursery = started.get()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._token.run_sync_soon(self._nursery.cancel_scope.cancel)
        self._thread.join()

    def host(self, name: str, url: str) -> str:
        """Puts TLS before the loopback server at `url`. Returns the address that proxies know."""
        self._ports[f"{name}:443"] = self.tls_before(url)
        return f"https://{name}"

    def tls_before(self, url: str) -> int:
        return self.listen(partial(_relay, port=urlsplit(url).port or 80), has_tls=True)

    def proxy(self, scheme: str, password: str | None = PASSWORD) -> str:
        """Starts a proxy, and returns its address as a variable would hold it."""
        port = self.listen(self._socks if "socks" in scheme else self._http, scheme == "https")
        credentials = f"{USER}:{quote(password, safe='')}@" if password else ""
        return f"{scheme}://{credentials}{'localhost' if scheme == 'https' else '127.0.0.1'}:{port}"

    def listen(self, handler: Handler, has_tls: bool = False) -> int:
        async def serve(stream: Stream) -> None:
            if has_tls:
                stream = trio.SSLStream(stream, self._tls, server_side=True, https_compatible=True)
            with suppress(*_ENDED):
                await handler(stream)

        async def start() -> None:
            listeners = await trio.open_tcp_listeners(0, host="127.0.0.1")
            port.put(listeners[0].socket.getsockname()[1])
            await trio.serve_listeners(serve, listeners)

        port: SimpleQueue[int] = SimpleQueue()
        self._token.run_sync_soon(self._nursery.start_soon, start)
        return port.get()

    async def _socks(self, near: Stream) -> None:
        """RFC 1928 and 1929, for names only: a client that looks one up itself gets nowhere."""
        if await _read(near, 1) != b"\5":
            return None
        method = b"\2" if self.password else b"\0"
        if method not in await _read_counted(near):
            return await near.send_all(b"\5\xff")
        await near.send_all(b"\5" + method)
        if self.password:
            await _read(near, 1)
            given = (await _read_counted(near)).decode(), (await _read_counted(near)).decode()
            if given != (USER, self.password):
                return await near.send_all(b"\1\1")
            await near.send_all(b"\1\0")
        if await _read(near, 4) != b"\5\1\0\3":
            return await near.send_all(b"\5\10\0\1" + bytes(6))
        name = (await _read_counted(near)).decode()
        port = self._find(f"{name}:{int.from_bytes(await _read(near, 2))}")
        await near.send_all((b"\5\0\0\1" if port else b"\5\4\0\1") + bytes(6))
        return await _relay(near, port) if port else None

    async def _http(self, near: Stream) -> None:
        head = await _read(near, 1)
        while head.startswith(b"C") and not head.endswith(b"\r\n\r\n"):
            head += await _read(near, 1)
        if not head.startswith(b"CONNECT "):
            return await near.send_all(b"HTTP/1.1 400 Bad Request\r\n\r\n")
        proof = base64.b64encode(f"{USER}:{self.password}".encode())
        if self.password and b"Proxy-Authorization: Basic %s\r\n" % proof not in head:
            return await near.send_all(b"HTTP/1.1 407 Proxy Authentication Required\r\n\r\n")
        port = self._find(head.split()[1].decode())
        await near.send_all(b"HTTP/1.1 %s\r\n\r\n" % (b"200 OK" if port else b"502 Bad Gateway"))
        return await _relay(near, port) if port else None

    def _find(self, address: str) -> int | None:
        self.asked.append(address)
        return self._ports.get(address)


async def _read(stream: Stream, count: int) -> bytes:
    data = b""
    while len(data) < count:
        if not (more := await stream.receive_some(count - len(data))):
            raise EOFError
        data += more
    return data


async def _read_counted(stream: Stream) -> bytes:
    return await _read(stream, (await _read(stream, 1))[0])


async def _relay(near: Stream, port: int) -> None:
    async def pump(source: Stream, sink: Stream) -> None:
        with suppress(*_ENDED):
            async for data in source:
                await sink.send_all(data)
        both.cancel_scope.cancel()

    async with await trio.open_tcp_stream("127.0.0.1", port) as far, trio.open_nursery() as both:
        both.start_soon(pump, near, far)
        both.start_soon(pump, far, near)

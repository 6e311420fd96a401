"""An HTTP proxy on loopback that stands between Pagr and a messaging service, and misbehaves."""

import http.client
import json
import random
import re
import socket
import struct
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Literal, NamedTuple
from urllib.parse import unquote_plus, urlsplit

from tools.fakes.loopback import LoopbackHandler, LoopbackServer

Traffic = Literal["prompt", "poll", "other"]
# Those that end in "after" come once the service has acted on the request.
Fault = Literal["429", "503", "502 after", "reset after", "timeout after", "repeat", "401"]

_FAULTS: dict[Traffic, list[Fault]] = {
    "prompt": ["429", "503", "502 after", "reset after", "timeout after"],
    "poll": ["429", "503", "reset after", "repeat", "repeat", "repeat"],
    "other": ["429", "502 after", "reset after"],
}
_POLL = re.compile(r"/getUpdates|/json\?|^GET .*/Messages\.json|/apps\.connections\.open")
_HEADERS_PASSED_ON = ("retry-after", "x-oauth-scopes")


class Exchange(NamedTuple):
    traffic: Traffic
    at: float
    status: int  # The service's own answer.


class FaultProxy(LoopbackServer):
    def __init__(self, upstream: str) -> None:
        self.upstream = urlsplit(upstream).netloc
        self.exchanges: list[Exchange] = []
        self.rejects_token = False
        self.polls_flow = threading.Event()
        self.polls_flow.set()
        self.delivered: list[bytearray] = []  # The answer to each poll.
        self.open_polls: set[socket.socket] = set()
        self._decks: dict[Traffic, deque[Fault | None]] = {kind: deque() for kind in _FAULTS}
        super().__init__(_Handler)

    def __exit__(self, *exc_info: object) -> None:
        super().__exit__(*exc_info)
        self.polls_flow.set()
        self.cut_polls()

    def inject(self, seed: int) -> None:
        """Every fault, in the seed's order. A clean request after each keeps back-off short."""
        dice = random.Random(seed)
        for traffic, faults in _FAULTS.items():
            for fault in dice.sample(faults, len(faults)):
                self._decks[traffic] += [fault, None]

    def fail_next(self, traffic: Traffic, fault: Fault) -> None:
        self._decks[traffic].append(fault)

    def faults_left(self) -> list[Fault]:
        return [fault for deck in self._decks.values() for fault in list(deck) if fault]

    def cut_polls(self) -> None:
        for connection in list(self.open_polls):
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    @contextmanager
    def delaying_replies(self) -> Iterator[None]:
        """Pagr can send meanwhile, but hears nothing."""
        self.polls_flow.clear()
        try:
            yield
        finally:
            self.polls_flow.set()

    def draw(self, traffic: Traffic) -> Fault | None:
        with suppress(IndexError):
            return "401" if self.rejects_token else self._decks[traffic].popleft()
        return None


class _Handler(LoopbackHandler):
    server: FaultProxy

    def serve(self, body: bytes) -> None:
        if "Upgrade" in self.headers:
            self._tunnel()
            return
        is_prompt = "approve or deny" in unquote_plus(body.decode(errors="replace")).lower()
        is_poll = _POLL.search(self.requestline)
        traffic: Traffic = "poll" if is_poll else "prompt" if is_prompt else "other"
        with suppress(OSError, http.client.HTTPException):  # Either side may go at any time.
            match fault := self.server.draw(traffic):
                case "401" | "429" | "503":
                    self._refuse(int(fault))
                case "repeat":
                    self._begin(200)
                    self.wfile.write(max(self.server.delivered[-4:], key=len))
                case _:
                    self._forward(traffic, body, fault)

    def _tunnel(self) -> None:
        """A WebSocket is held back and cut as a poll is."""
        proxy = self.server
        host, port = proxy.upstream.split(":")

        def pump(source: socket.socket, sink: socket.socket) -> None:
            with suppress(OSError):
                while chunk := source.recv(65536):
                    if sink is self.connection:
                        proxy.polls_flow.wait()
                    sink.sendall(chunk)
            with suppress(OSError):
                sink.shutdown(socket.SHUT_RDWR)

        with suppress(OSError), socket.create_connection((host, int(port))) as upstream:
            proxy.open_polls.add(upstream)
            headers = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
            upstream.sendall(f"{self.requestline}\r\n{headers}\r\n".encode())
            threading.Thread(target=pump, args=(self.connection, upstream), daemon=True).start()
            pump(upstream, self.connection)
            proxy.open_polls.discard(upstream)

    def _forward(self, traffic: Traffic, body: bytes, fault: Fault | None) -> None:
        proxy, began = self.server, time.monotonic()
        with closing(http.client.HTTPConnection(proxy.upstream)) as upstream:
            upstream.request(self.command, self.path, body, dict(self.headers))
            connection = upstream.sock
            if traffic == "poll":
                proxy.open_polls.add(connection)
            try:
                answer = upstream.getresponse()
                proxy.exchanges.append(Exchange(traffic, began, answer.status))
                self._answer(traffic, answer, fault)
            finally:
                proxy.open_polls.discard(connection)

    def _answer(
        self, traffic: Traffic, answer: http.client.HTTPResponse, fault: Fault | None
    ) -> None:
        proxy = self.server
        if fault == "502 after":
            self._refuse(502)
        elif fault == "timeout after":
            self.connection.recv(1)  # Until Pagr gives up.
        elif fault == "reset after":
            self.connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            self.rfile.close()
            self.connection.close()
        else:
            headers = answer.getheaders()
            self._begin(answer.status, *(h for h in headers if h[0].lower() in _HEADERS_PASSED_ON))
            copy = bytearray()
            if traffic == "poll" and answer.status == 200:
                proxy.delivered.append(copy)
            while chunk := answer.read1():
                if traffic == "poll":
                    proxy.polls_flow.wait()
                copy += chunk
                self.wfile.write(chunk)

    def _begin(self, status: int, *headers: tuple[str, str]) -> None:
        self.send_response(status)
        for header in headers:
            self.send_header(*header)
        self.send_header("Content-Type", "application/json")
        self.end_headers()

    def _refuse(self, status: int) -> None:
        """In the words of the service that the path belongs to."""
        error: dict[str, object] = {"code": status * 100 + 1, "http": status, "error": "injected"}
        headers = []
        if self.path.startswith("/api/"):
            names = {401: "invalid_auth", 429: "ratelimited"}
            error = {"ok": False, "error": names.get(status, "service_unavailable")}
            headers = [("Retry-After", "1")] if status == 429 else []
            status = 200 if status == 401 else status
        elif self.path.startswith("/bot"):
            advice = {"retry_after": 1} if status == 429 else {}
            error = {"ok": False, "error_code": status, "parameters": advice}
        elif self.path.startswith("/2010-04-01"):
            code = 20003 if status == 401 else 20000 + status
            error = {"code": code, "status": status, "message": "injected"}
        self._begin(status, *headers)
        self.wfile.write(json.dumps(error).encode())

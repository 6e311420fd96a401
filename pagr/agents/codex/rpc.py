"""A JSON-RPC client for Codex's app-server, over anything that carries whole messages.

It has no way to send an error reply, because Codex counts one as a refusal of the action.
"""

import itertools
from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar

import msgspec
import structlog
import trio
from msgspec import Raw, Struct

from pagr import __version__
from pagr.agents import inputs

T = TypeVar("T")
RequestId = int | str

CALL_SECONDS = 10

# The first client to connect lends its name to the server's user agent and to the person's threads.
# Codex exempts this name, which its own health probe uses.
_BYSTANDER = "codex_app_server_daemon"

log = structlog.get_logger()


class Disconnected(Exception):
    pass


class CallFailed(Exception):
    """The server refused a call, was too slow, or replied in an unknown shape."""

    def __init__(self, message: str, detail: str = "") -> None:
        super().__init__(message)
        self.detail = detail  # The server's own words, which may name a path.


class Wire(Protocol):
    """Both methods raise `Disconnected` once the other end has gone."""

    async def send(self, message: bytes) -> None: ...

    async def receive(self) -> bytes: ...


class _Error(Struct):
    code: int = 0
    message: str = ""


class Message(Struct):
    """With a `method` it is a notification, or, if it also has an `id`, a request."""

    id: RequestId | None = None
    method: str = ""
    params: Raw = Raw(b"{}")
    result: Raw = Raw(b"null")
    error: _Error | None = None

    def read(self, shape: type[T]) -> T:
        """Raises `UnreadableInput`."""
        return inputs.decode(bytes(self.params), shape)


class Client:
    """`listen` must be running for a call to return."""

    def __init__(self, wire: Wire, call_seconds: float = CALL_SECONDS) -> None:
        self._call_seconds = call_seconds
        self._wire = wire
        self._numbers = itertools.count(1)
        self._calls: dict[RequestId, Callable[[Message], None]] = {}

    async def listen(self, hear: Callable[[Message], None] = lambda message: None) -> None:
        """Pass on each request and notification, in order. Ends only by raising `Disconnected`."""
        while True:
            try:
                message = inputs.decode(await self._wire.receive(), Message)
                if message.method:
                    hear(message)
                elif message.id in self._calls:
                    self._calls.pop(message.id)(message)
            except inputs.UnreadableInput as cause:
                log.warning("ignored a message from Codex", cause=str(cause))

    async def initialize(self, unwanted: tuple[str, ...] = (), name: str = _BYSTANDER) -> None:
        """`unwanted` names notifications that the server need not send."""
        # Without `experimentalApi`, a request leaves out the extra permissions that it asks for.
        capabilities = {"experimentalApi": True, "optOutNotificationMethods": unwanted}
        client = {"name": name, "title": "Pagr", "version": __version__}
        await self.call("initialize", {"clientInfo": client, "capabilities": capabilities}, Raw)
        await self._send({"method": "initialized"})

    async def call(
        self,
        method: str,
        params: Mapping[str, object],
        shape: type[T],
        on_result: Callable[[T], object] = lambda result: None,
    ) -> T:
        """`on_result` runs before any later message is heard, which the caller's task may not."""
        call_id, replied = f"pagr-{next(self._numbers)}", trio.Event()
        results: list[T] = []
        failure, detail = "was not answered in time", ""

        def take(reply: Message) -> None:
            nonlocal failure, detail
            replied.set()
            if reply.error:
                failure, detail = f"was refused with code {reply.error.code}", reply.error.message
                return
            failure = "got a reply in an unknown shape"
            results.append(inputs.decode(bytes(reply.result), shape))
            on_result(results[0])

        self._calls[call_id] = take
        try:
            await self._send({"id": call_id, "method": method, "params": params})
            with trio.move_on_after(self._call_seconds):
                await replied.wait()
        finally:
            self._calls.pop(call_id, None)
        if not results:
            raise CallFailed(f"{method} {failure}", detail)
        return results[0]

    async def reply(self, request_id: RequestId, result: Mapping[str, object]) -> None:
        await self._send({"id": request_id, "result": result})

    async def _send(self, message: Mapping[str, object]) -> None:
        await self._wire.send(msgspec.json.encode(message))

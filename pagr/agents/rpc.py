"""A JSON-RPC client, over anything that carries whole messages."""

import itertools
from collections.abc import Callable, Mapping
from typing import Protocol, TypeVar

import msgspec
import structlog
import trio
from msgspec import Raw, Struct

from pagr.agents import inputs

T = TypeVar("T")
RequestId = int | str

CALL_SECONDS = 10

log = structlog.get_logger()


class CallFailed(Exception):
    """The server refused a call, was too slow, or replied in an unknown shape."""

    def __init__(self, message: str, detail: str = "", code: int | None = None) -> None:
        super().__init__(message)
        self.detail = detail  # The server's own words, which may name a path.
        self.code = code  # If it refused.


class Wire(Protocol):
    """Both methods raise `Disconnected` once the other end has gone."""

    async def send(self, message: bytes) -> None: ...

    async def receive(self) -> bytes: ...


class _Error(Struct):
    code: int = 0
    message: str = ""


class RpcMessage(Struct):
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
        self._calls: dict[RequestId, Callable[[RpcMessage], None]] = {}

    async def listen(self, hear: Callable[[RpcMessage], None] = lambda message: None) -> None:
        """Pass on each request and notification, in order. Ends only by raising `Disconnected`."""
        while True:
            try:
                message = inputs.decode(await self._wire.receive(), RpcMessage)
                if message.method:
                    hear(message)
                elif message.id in self._calls:
                    self._calls.pop(message.id)(message)
            except inputs.UnreadableInput as cause:
                log.warning("ignored a message from an agent", cause=str(cause))

    async def call(
        self,
        method: str,
        params: Mapping[str, object],
        shape: type[T],
        on_result: Callable[[T], object] = lambda result: None,
        seconds: float | None = None,
    ) -> T:
        """`on_result` runs before any later message is heard, which the caller's task may not."""
        call_id, replied = f"pagr-{next(self._numbers)}", trio.Event()
        results: list[T] = []
        failure, detail = "was not answered in time", ""
        code: int | None = None

        def take(reply: RpcMessage) -> None:
            nonlocal failure, detail, code
            replied.set()
            if reply.error:
                code, detail = reply.error.code, reply.error.message
                failure = f"was refused with code {code}"
                return
            failure = "got a reply in an unknown shape"
            results.append(inputs.decode(bytes(reply.result), shape))
            on_result(results[0])

        self._calls[call_id] = take
        try:
            await self._send({"id": call_id, "method": method, "params": params})
            with trio.move_on_after(seconds or self._call_seconds):
                await replied.wait()
        finally:
            self._calls.pop(call_id, None)
        if not results:
            raise CallFailed(f"{method} {failure}", detail, code)
        return results[0]

    async def reply(self, request_id: RequestId, result: Mapping[str, object]) -> None:
        await self._send({"id": request_id, "result": result})

    async def _send(self, message: Mapping[str, object]) -> None:
        await self._wire.send(msgspec.json.encode(message))

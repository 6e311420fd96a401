"""The bridge's end of one hook's connection. `pagr_hook` describes the exchange."""

import re
from collections.abc import Callable
from contextlib import suppress

import msgspec
import trio

from actors.transport.answers import Answer
from actors.transport.desk import Desk, Waiter
from pagr.hook.pagr_hook import MAX_PAYLOAD_BYTES
from pagr.sockets import REQUEST_SECONDS, BadClient, Connection

_HEADER = re.compile(rb"hook1 ([a-z]{1,20}) ([0-9a-f]{32}) ([01]) (\d{1,5}) (\d{1,9})")


class HookCall:
    def __init__(
        self,
        stream: trio.abc.Stream,
        agent: str,
        nonce: str,
        returning: bool,
        env: dict[str, str],
        payload: bytes,
    ) -> None:
        self.agent = agent
        self.nonce = nonce
        self.returning = returning
        self.env = env
        self.payload = payload
        self._stream = stream

    @classmethod
    async def read(cls, header: bytes, connection: Connection) -> "HookCall":
        fields = _HEADER.fullmatch(header)
        if fields is None:
            raise BadClient("the request is not a hook's")
        if int(fields[5]) > MAX_PAYLOAD_BYTES:
            raise BadClient("the request is too large")
        pairs = (await connection.exactly(int(fields[4]))).decode(errors="replace").split("\0")
        env = {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
        payload = await connection.exactly(int(fields[5]))
        agent, nonce = fields[1].decode(), fields[2].decode()
        return cls(connection.stream, agent, nonce, fields[3] == b"1", env, payload)

    async def finish(self, output: bytes = b"") -> None:
        with suppress(trio.BrokenResourceError):
            await self._stream.send_all(b"done %d\n%b" % (len(output), output))

    async def relay(
        self,
        desk: Desk,
        waiter: Waiter,
        on_drop: Callable[[], None],
        on_taken: Callable[[], None] | None = None,
    ) -> None:
        """Hold the hook until the wait is over. `on_drop` runs if it leaves without its answer."""
        self.payload = b""  # It can be large, and the wait can be long.
        confirmed = False
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._speak, desk, waiter, nursery.cancel_scope)
            with suppress(trio.BrokenResourceError):
                confirmed = await self._stream.receive_some(1) == b"k"
            nursery.cancel_scope.cancel()
        if confirmed and waiter.told and on_taken:
            on_taken()
        elif confirmed and waiter.told:
            desk.answer_taken(waiter)
        elif waiter.answer or not waiter.over:
            on_drop()

    async def _speak(self, desk: Desk, waiter: Waiter, exchange: trio.CancelScope) -> None:
        await waiter.changed.until(lambda: waiter.request or waiter.over)
        if waiter.request and not waiter.over:
            with suppress(trio.BrokenResourceError):
                await self._stream.send_all(b"held %.3f\n" % desk.seconds_left(waiter.request))
        await waiter.changed.until(lambda: waiter.over)
        exchange.deadline = trio.current_time() + REQUEST_SECONDS
        waiter.told = waiter.answer
        await self.finish(_permission_output(waiter.told) if waiter.told else b"")


def _permission_output(answer: Answer) -> bytes:
    decision = {
        "behavior": answer.decision,
        **({"message": answer.message} if answer.message else {}),
    }
    output = {"hookEventName": "PermissionRequest", "decision": decision}
    return msgspec.json.encode({"hookSpecificOutput": output})

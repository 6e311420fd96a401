"""The bridge's end of one hook's connection. `pagr_hook` describes the exchange."""

import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress

import msgspec
import trio

from actors.transport.port import Answer, Waiter, WaitingPort, fault_answer
from pagr.hook.pagr_hook import MAX_PAYLOAD_BYTES
from pagr.system.sockets import REQUEST_SECONDS, BadClient, Connection

_HEADER = re.compile(rb"hook1 ([a-z]{1,20}) ([0-9a-f]{32}) ([01]) (\d{1,5}) (\d{1,9})")
_OVERTAKE_SECONDS = 2
_KEPT_SECONDS = 365 * 86400
_OUTLIVED = fault_answer("Pagr stopped, and nobody answered before the request timed out")


class Arrivals:
    """Keeps each agent's events in order. After a freeze, a short one could overtake a long one."""

    def __init__(self) -> None:
        self._newest: dict[bytes, trio.Event] = {}

    @asynccontextmanager
    async def in_turn(self, sender: bytes) -> AsyncIterator[None]:
        earlier = self._newest.get(sender)
        ours = self._newest[sender] = trio.Event()
        try:
            yield
            if earlier is not None:
                with trio.move_on_after(_OVERTAKE_SECONDS):
                    await earlier.wait()
        finally:
            ours.set()
            if self._newest.get(sender) is ours:
                del self._newest[sender]


class HookCall:
    def __init__(
        self,
        stream: trio.abc.Stream,
        agent: str,
        nonce: str,
        returning: bool,
        env: dict[str, str],
        payload: bytes,
        gave_up: bool = False,
    ) -> None:
        self.agent = agent
        self.nonce = nonce
        self.returning = returning
        self.env = env
        self.payload = payload
        self.gave_up = gave_up  # It left before it was heard, so no answer can reach it.
        self.spell_answer: Callable[[Answer], bytes] = permission_output
        self._stream = stream

    @classmethod
    async def read(
        cls, header: bytes, connection: Connection, arrivals: Arrivals | None = None
    ) -> "HookCall":
        fields = _HEADER.fullmatch(header)
        if fields is None:
            raise BadClient("the request is not a hook's")
        if int(fields[5]) > MAX_PAYLOAD_BYTES:
            raise BadClient("the request is too large")
        sender = await connection.exactly(int(fields[4]))
        pairs = sender.decode(errors="replace").split("\0")
        env = {name: value for name, _, value in (pair.partition("=") for pair in pairs)}
        async with (arrivals or Arrivals()).in_turn(sender):
            payload = await connection.exactly(int(fields[5]))
        agent, nonce, returning = fields[1].decode(), fields[2].decode(), fields[3] == b"1"
        gave_up = not returning and connection.has_hung_up
        return cls(connection.stream, agent, nonce, returning, env, payload, gave_up)

    async def finish(self, output: bytes = b"") -> None:
        with suppress(trio.BrokenResourceError):
            await self._stream.send_all(b"done %d\n%b" % (len(output), output))

    async def keep(self) -> None:
        """Have it stay, though it asked nothing. It returns after a restart, and never denies."""
        with suppress(trio.BrokenResourceError):
            await self._stream.send_all(b"else 0\nheld %d\n" % _KEPT_SECONDS)

    async def left(self) -> None:
        """Until a kept hook has printed what `finish` gave it, or its agent has gone."""
        with suppress(trio.BrokenResourceError):
            await self._stream.receive_some(1)

    async def relay(
        self,
        waiters: WaitingPort,
        waiter: Waiter,
        on_drop: Callable[[], None],
        on_taken: Callable[[], None] | None = None,
    ) -> None:
        """Hold the hook until the wait is over. `on_drop` runs if it leaves without its answer."""
        self.payload = b""  # It can be large, and the wait can be long.
        confirmed = False
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._speak, waiters, waiter, nursery.cancel_scope)
            with suppress(trio.BrokenResourceError):
                confirmed = await self._stream.receive_some(1) == b"k"
            nursery.cancel_scope.cancel()
        if confirmed and waiter.told and on_taken:
            on_taken()
        elif confirmed and waiter.told:
            waiters.answer_taken(waiter)
        elif waiter.answer or not waiter.over:
            on_drop()

    async def _speak(
        self, waiters: WaitingPort, waiter: Waiter, exchange: trio.CancelScope
    ) -> None:
        await waiter.changed.until(lambda: waiter.request or waiter.over)
        if waiter.request and not waiter.over:
            held = b"held %.3f\n" % waiters.seconds_left(waiter.request)
            with suppress(trio.BrokenResourceError):
                await self._stream.send_all(self._own_answer(waiter) + held)
        await waiter.changed.until(lambda: waiter.over)
        exchange.deadline = trio.current_time() + REQUEST_SECONDS
        waiter.told = waiter.answer
        await self.finish(self.spell_answer(waiter.told) if waiter.told else b"")

    def _own_answer(self, waiter: Waiter) -> bytes:
        """For a hook that outlives the bridge. It knows only the usual spelling by itself."""
        if waiter.may_be_left:
            return b"else 0\n"
        if self.spell_answer is permission_output:
            return b""
        output = self.spell_answer(_OUTLIVED)
        return b"else %d\n%b" % (len(output), output)


def permission_output(answer: Answer) -> bytes:
    decision = {
        "behavior": answer.decision,
        **({"message": answer.message} if answer.message else {}),
    }
    return decision_output(decision)


def decision_output(decision: Mapping[str, object]) -> bytes:
    output = {"hookEventName": "PermissionRequest", "decision": decision}
    return msgspec.json.encode({"hookSpecificOutput": output})

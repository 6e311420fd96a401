"""One request that came over the socket, from asking to its receipt.

Codex says that a request is resolved, but not by whom or how. Only its item shows that.
"""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import trio

from actors.transport.port import RETURN_SECONDS, Waiter, WaitingPort
from actors.wakeup import Wakeup
from events.base import Decision, Receipt
from pagr.agents.codex.items import ItemOutcome
from pagr.agents.codex.questions import CodexRequest, reply_to
from pagr.agents.codex.rpc import CALL_SECONDS, Client, RequestId
from pagr.agents.lines import Disconnected

# A refusal shows within milliseconds, and a long command shows nothing until it ends.
RUNNING_AFTER_SECONDS = 1
OVERRULED_AFTER_SECONDS = 3  # Longer, since it contradicts a deny that Pagr sent.
# Following a command past its turn keeps the thread loaded.
BACKGROUND_SECONDS = 120


class Route(NamedTuple):
    """A JSON-RPC id means something only on the connection that brought it."""

    client: Client
    rpc_id: RequestId


class Wait:
    def __init__(
        self, waiters: WaitingPort, thread_id: str, question: CodexRequest, route: Route
    ) -> None:
        self.thread_id = thread_id
        self.turn_id = question.turn_id
        self.item_id = question.item_id
        self.kind = question.kind
        self.route: Route | None = route
        self.resolved = False
        self._waiters = waiters
        self._replies = question.replies
        self._outcome: ItemOutcome | None = None
        self._silent = question.item_id is None  # No more will be heard of it.
        self._turn_over = False
        self._interrupted = False
        self._changed = Wakeup()

    # What the server says.

    def reroute(self, route: Route | None) -> None:
        self.route = route
        self._changed.notify()

    def resolve(self) -> None:
        self.resolved = True
        self._changed.notify()

    def item_ended(self, outcome: ItemOutcome | None) -> None:
        if not self._silent:
            self._outcome, self._silent = outcome, True
        self.resolve()

    def turn_ended(self, interrupted: bool) -> None:
        self._turn_over, self._interrupted = True, interrupted
        if self.kind == "patch" and interrupted:
            self.item_ended(ItemOutcome("deny"))  # After Esc, a file change's item never ends.
        elif self.kind != "command":
            self.item_ended(None)
        self._changed.notify()

    # What Pagr does.

    async def run(self, waiter: Waiter) -> None:
        self._changed = waiter.changed  # So that there is one thing to wait on.
        await self._changed.until(lambda: waiter.request or waiter.over)
        if waiter.over and waiter.answer is None:
            return
        await self._answer(waiter)
        if not self.resolved:
            self._waiters.answer_unconfirmed(waiter)
            return
        await self._follow(waiter, await self._credit(waiter))

    async def _answer(self, waiter: Waiter) -> None:
        """Until the request is resolved, or out of reach."""
        while not self.resolved:
            if self.route is None:
                if not await self._within(RETURN_SECONDS, lambda: self.route):
                    return
            elif waiter.over:
                await self._send(waiter, self.route)
                return
            else:
                await self._changed.wait()

    async def _send(self, waiter: Waiter, route: Route) -> None:
        waiter.told = waiter.answer
        if waiter.told is None:
            return
        with trio.move_on_after(CALL_SECONDS), suppress(Disconnected):
            await route.client.reply(route.rpc_id, reply_to(waiter.told, self._replies))
            await self._changed.until(lambda: self.resolved or self.route != route)

    async def _credit(self, waiter: Waiter) -> Decision | None:
        """Record whose answer stood, as far as that shows yet, and return the answer."""
        sent = waiter.told.decision if waiter.told else None
        if sent == "allow":
            self._waiters.answer_taken(waiter)
            return sent
        if sent is None and self._outcome is None:
            self._waiters.seen_in_terminal(waiter, "unknown", "request_resolved")
        patience = OVERRULED_AFTER_SECONDS if sent else RUNNING_AFTER_SECONDS
        heard = await self._within(patience, lambda: self._is_past_hearing() or self._interrupted)
        if not heard and self.kind in ("command", "tool"):
            self._waiters.seen_in_terminal(waiter, "allow", "still_running")
            return "allow"
        if sent and self.route is None and not self._silent:
            self._waiters.answer_unconfirmed(waiter)
        elif sent and not (self._outcome and self._outcome.answer == "allow"):
            self._waiters.answer_taken(waiter)
        return sent

    async def _follow(self, waiter: Waiter, believed: Decision | None) -> None:
        await self._changed.until(lambda: self._is_past_hearing() or self._turn_over)
        ended = await self._within(BACKGROUND_SECONDS, self._is_past_hearing)
        if self._outcome:
            if self._outcome.answer != believed:
                self._waiters.seen_in_terminal(waiter, self._outcome.answer, "item_ended")
            if self._outcome.receipt:
                self._waiters.ran(waiter, self._outcome.receipt)
        elif not ended and believed == "allow":
            self._waiters.ran(waiter, Receipt("interrupted" if self._interrupted else "started"))

    def _is_past_hearing(self) -> bool:
        return self._silent or self.route is None

    async def _within(self, seconds: float, condition: Callable[[], object]) -> bool:
        with trio.move_on_after(seconds):
            await self._changed.until(condition)
        return bool(condition())

"""A started agent's permission requests, from the asking to the receipt. It has no terminal."""

import secrets
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

import trio

from actors.transport.port import NO_DETAILS, Answer, Details, Turn, Waiter, fault_answer
from events.actions import AccessFiles, Action, Fetch
from events.base import Receipt
from events.inquiries import Inquiry, Questions
from events.messages import Ask, Asker

Reply = Callable[[Answer], Awaitable[None]]

MAX_OPEN_REQUESTS = 100
# A released name, for a driver that cannot relay questions.
ASK_AT_THE_END = (
    "Nobody can answer a question during this run. Go on if you can without the answer."
    " Otherwise stop, and ask it in your closing message, which the user reads and can reply to."
)

_READ_ONLY = Answer("deny", "Not approved: this run is read-only. Describe the change instead.")


class Requests:
    def __init__(self, turn: Turn, nursery: trio.Nursery) -> None:
        self._turn = turn
        self._nursery = nursery
        self._open: dict[object, trio.CancelScope] = {}
        self._allowed: dict[str, Waiter] = {}  # By the call whose end will be the receipt.

    async def take(
        self,
        key: object,
        call_id: str | None,
        action: Action | Inquiry,
        cwd: str,
        input_hash: str,
        reply: Reply,
        smart_allowed: bool = True,
        details: Details = NO_DETAILS,
        is_certain: bool = True,
    ) -> None:
        """`key` is the agent's name for the request. This returns without waiting for a person."""
        turn = self._turn
        if key in self._open:
            return
        if turn.read_only and not _only_reads(action):
            await reply(_READ_ONLY)
        elif len(self._open) >= MAX_OPEN_REQUESTS:
            await reply(fault_answer("too many requests are already waiting for an answer"))
        else:
            request_id = secrets.token_hex(16)
            asker = Asker(
                turn.provider,
                turn.session_id,
                request_id,
                input_hash,
                "none",
                smart_allowed,
                is_certain=is_certain,
            )
            waiter = await turn.waiters.ask(
                Ask(asker, action, turn.site.root, cwd), details=details
            )
            scope = self._open[key] = trio.CancelScope()
            self._nursery.start_soon(self._answer, key, scope, call_id, waiter, reply)

    def withdraw(self, key: object) -> None:
        if key in self._open:
            self._open[key].cancel()

    def ran(self, call_id: str, receipt: Receipt | None) -> None:
        if (waiter := self._allowed.pop(call_id, None)) and receipt:
            self._turn.waiters.ran(waiter, receipt)

    def interrupt_all(self) -> None:
        for call_id in list(self._allowed):
            self.ran(call_id, Receipt("interrupted"))

    async def _answer(
        self,
        key: object,
        scope: trio.CancelScope,
        call_id: str | None,
        waiter: Waiter,
        reply: Reply,
    ) -> None:
        waiters, sent = self._turn.waiters, False
        try:
            with scope:
                await waiter.changed.until(lambda: waiter.over)
                answer = waiter.answer or fault_answer("Pagr could not take the request")
                if call_id and answer.decision == "allow":
                    self._allowed[call_id] = waiter  # Its end can be heard before `reply` returns.
                    if len(self._allowed) > MAX_OPEN_REQUESTS:
                        self.ran(next(iter(self._allowed)), Receipt("started"))
                await reply(answer)
                sent = True
        finally:
            del self._open[key]
            if sent:
                waiters.answer_taken(waiter)
            else:
                self._allowed.pop(call_id or "", None)
                waiters.withdraw(waiter)


@asynccontextmanager
async def open_requests(turn: Turn) -> AsyncIterator[Requests]:
    """On leaving, what is still open is withdrawn, since the agent is about to end."""
    requests = None
    try:
        async with trio.open_nursery() as nursery:
            requests = Requests(turn, nursery)
            yield requests
            nursery.cancel_scope.cancel()
    finally:
        if requests:
            requests.interrupt_all()


def _only_reads(action: Action | Inquiry) -> bool:
    if isinstance(action, AccessFiles):
        return all(file.op == "read" for file in action.files)
    return isinstance(action, Fetch | Questions)

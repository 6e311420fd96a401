"""Where agents wait. Each agent's adapter asks here, and reports what it sees in the terminal."""

from collections.abc import Callable

import trio

from actors.mailbox import Mailbox
from actors.ports import Clock
from actors.transport.answers import Answer, answer_for, fault_answer
from actors.wakeup import Wakeup
from events.base import Receipt
from events.book import Book
from events.lifecycle import awaits_receipt
from events.messages import (
    AnswerTaken,
    Ask,
    Asker,
    NotTaken,
    SeenInTerminal,
    SeenRunning,
    ToLedger,
    ToRegistry,
    WaiterLost,
)
from events.stored import Approval, Requested, TerminalAnswer

RETURN_SECONDS = 5  # How long agents have to come back after a restart.

_REMEMBERED_FOLDERS = 20
_LOST = fault_answer("Pagr restarted and lost track of this request")


class Waiter:
    """One agent's wait for one answer."""

    def __init__(self, asker: Asker) -> None:
        self.asker = asker
        self.request: Requested | None = None  # Set once the ledger has taken it.
        self.over = False
        self.answer: Answer | None = None  # None, once over, means that Pagr says nothing.
        self.told: Answer | None = None  # Set by the adapter as it sends the answer.
        self.changed = Wakeup()
        self.early_news: list[Callable[[], None]] = []  # Or it would overtake its own request.

    def end(self, answer: Answer | None) -> None:
        self.over, self.answer = True, answer
        self.changed.notify()


class Desk:
    """Only `ask` waits, so nothing that an adapter reports can be lost to cancellation."""

    def __init__(
        self, book: Book, registry: Mailbox[ToRegistry], ledger: Mailbox[ToLedger], clock: Clock
    ) -> None:
        self.unregistered: dict[str, int] = {}  # Folders in no project, and how often each asked.
        self._book = book
        self._registry = registry
        self._ledger = ledger
        self._clock = clock
        self._waiters: dict[str, Waiter] = {}
        self._expected: dict[str, Requested] = {}
        self._inherited: set[str] = set()
        self._closed = False
        self._left = Wakeup()
        self._returned = Wakeup()

    # For adapters.

    async def ask(self, ask: Ask, returning: bool = False) -> Waiter:
        """`returning` says that an earlier bridge took this request, so it needs an answer."""
        waiter, request_id = Waiter(ask.asker), ask.asker.request_id
        if self._closed:
            waiter.end(_LOST if returning else None)
        elif request_id in self._waiters:
            waiter.end(fault_answer("another request with this id is already waiting"))
        elif returning or request_id in self._expected:
            self._take_back(waiter)
        else:
            self._waiters[request_id] = waiter
            try:
                await self._registry.send(ask)
            except BaseException:
                del self._waiters[request_id]
                raise
        return waiter

    def seconds_left(self, request: Requested) -> float:
        """By uptime: a wall clock that was stepped forward may yet be stepped back."""
        now, deadline = self._clock.now(), request.deadline
        return max(deadline.uptime_ms - now.uptime_ms, 0) / 1000 if now.boot == deadline.boot else 0

    def answer_taken(self, waiter: Waiter) -> None:
        if waiter.request:
            self._ledger.post(AnswerTaken(waiter.request.approval_id))
        self._dismiss(waiter)

    def seen_in_terminal(self, waiter: Waiter, answer: TerminalAnswer, sign: str) -> None:
        """From here on the agent gets no answer from Pagr, even one that is already decided."""
        waiter.end(None)
        if waiter.request is None:
            waiter.early_news.append(lambda: self.seen_in_terminal(waiter, answer, sign))
            return
        self._ledger.post(SeenInTerminal(waiter.request.approval_id, answer, sign))
        self._dismiss(waiter)

    def answer_unconfirmed(self, waiter: Waiter) -> None:
        """The answer was sent, but there is no sign that the agent acted on it."""
        if waiter.request:
            self._ledger.post(WaiterLost(waiter.request.approval_id))
        self._dismiss(waiter)

    def withdraw(self, waiter: Waiter) -> None:
        """A started run no longer waits, and has no terminal that could have answered."""
        if waiter.request is None:
            waiter.early_news.append(lambda: self.withdraw(waiter))
            return
        self._ledger.post(WaiterLost(waiter.request.approval_id, "run_ended"))
        self._dismiss(waiter)

    def ran(self, waiter: Waiter, receipt: Receipt) -> None:
        """Recorded only for an allow, so report a terminal's yes first."""
        if waiter.request is None:
            waiter.early_news.append(lambda: self.ran(waiter, receipt))
        else:
            self._ledger.post(SeenRunning(waiter.request.approval_id, receipt))

    def ran_before_restart(self, session_id: str, input_hash: str, receipt: Receipt) -> None:
        """For an action that an earlier bridge saw allowed. Only the newest match can be meant."""
        for approval in reversed(self._book.recent.values()):
            request = approval.request
            if (request.session_id, request.input_hash) == (session_id, input_hash):
                if request.approval_id in self._inherited and awaits_receipt(approval):
                    self._ledger.post(SeenRunning(request.approval_id, receipt))
                return

    def is_expected(self, request_id: str) -> bool:
        """Whether an earlier bridge left this request open, and it can still be taken back."""
        return request_id in self._expected

    # For the transport.

    def expect_returns(self) -> None:
        requests = (approval.request for approval in self._book.open.values())
        self._expected = {request.provider_request_id: request for request in requests}
        self._inherited = set(self._book.recent)

    async def abandon_absentees(self) -> None:
        await trio.sleep(RETURN_SECONDS)
        for request in self._expected.values():
            self._ledger.post(WaiterLost(request.approval_id))
        self._expected.clear()
        self._returned.notify()

    async def roll_called(self, request_id: str) -> None:
        """After a restart an answer waits for its agent, which may have been answered meanwhile."""
        await self._returned.until(lambda: request_id not in self._expected)

    def not_taken(self, news: NotTaken) -> None:
        waiter = self._waiters.get(news.request_id)
        if waiter is None:
            return
        waiter.end(None)
        self._dismiss(waiter)
        if folder := news.unregistered:
            self.unregistered[folder] = self.unregistered.pop(folder, 0) + 1
            if len(self.unregistered) > _REMEMBERED_FOLDERS:
                del self.unregistered[next(iter(self.unregistered))]

    def update(self, approval: Approval) -> None:
        request = approval.request
        waiter = self._waiters.get(request.provider_request_id)
        if waiter is None:
            return
        if waiter.request is None:
            waiter.request = request
            waiter.changed.notify()
            for report in waiter.early_news:
                report()
        if approval.ending and not waiter.over and waiter.request == request:
            waiter.end(answer_for(approval.ending))
            if waiter.answer is None:
                self._dismiss(waiter)

    def close(self, cause: str) -> None:
        """Nothing more can be recorded, so deny whoever has no answer yet."""
        self._closed = True
        for waiter in self._waiters.values():
            if not waiter.over:
                waiter.end(fault_answer(cause))

    async def emptied(self) -> None:
        await self._left.until(lambda: not self._waiters)

    def _take_back(self, waiter: Waiter) -> None:
        asker = waiter.asker
        request = self._expected.get(asker.request_id)
        if request and (request.session_id, request.input_hash) == (
            asker.session_id,
            asker.input_hash,
        ):
            del self._expected[asker.request_id]
            self._returned.notify()
            self._waiters[asker.request_id] = waiter
            self.update(self._book.open[request.approval_id])
            return
        for closed in self._book.recent.values():
            if closed.request.provider_request_id == asker.request_id and closed.ending:
                earlier = None if closed.superseded else answer_for(closed.ending)
                # An allow is spent once its approval has closed.
                waiter.end(_LOST if earlier and earlier.decision == "allow" else earlier)
                return
        waiter.end(_LOST)

    def _dismiss(self, waiter: Waiter) -> None:
        if self._waiters.get(waiter.asker.request_id) is waiter:
            del self._waiters[waiter.asker.request_id]
            self._left.notify()

"""Where agents wait. Each agent's adapter asks here, and reports what it sees in the terminal."""

from collections.abc import Callable

import trio

from actors.bounded import Bounded
from actors.mailbox import Mailbox
from actors.ports import Clock
from actors.transport.waiting.answers import NOBODY_ANSWERED, Answer, answer_to, fault_answer
from actors.transport.waiting.details import NO_DETAILS, Details
from actors.transport.waiting.unfiled_rules import with_unfiled_rules
from actors.wakeup import Wakeup
from events.base import Receipt
from events.book import Book
from events.inquiries import Inquiry
from events.lifecycle import awaits_receipt
from events.messages import (
    AnswerTaken,
    Ask,
    Asker,
    Disowned,
    HandBack,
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

    def __init__(
        self, asker: Asker, details: Details = NO_DETAILS, may_be_left: bool = False
    ) -> None:
        self.asker = asker
        self.details = details
        self.may_be_left = may_be_left  # To its dialog, where a fault would deny an approval.
        self.request: Requested | None = None  # Set once the ledger has taken it.
        self.over = False
        self.answer: Answer | None = None  # None, once over, means that Pagr says nothing.
        self.told: Answer | None = None  # Set by the adapter as it sends the answer.
        self.changed = Wakeup()
        self.early_reports: list[Callable[[], None]] = []  # Or it would overtake its own request.

    def end(self, answer: Answer | None) -> None:
        self.over, self.answer, self.details = True, answer, NO_DETAILS
        self.changed.notify()

    def fail(self, answer: Answer) -> None:
        self.end(None if self.may_be_left else answer)


class Waiters:
    """Only `ask` waits, so nothing that an adapter reports can be lost to cancellation."""

    def __init__(
        self, book: Book, registry: Mailbox[ToRegistry], ledger: Mailbox[ToLedger], clock: Clock
    ) -> None:
        # Folders in no project, and how often each asked.
        self.unregistered = Bounded[str, int](_REMEMBERED_FOLDERS)
        self.is_disowned = False  # The gateway refuses this machine, so nobody could answer.
        self.gateway_shows_inquiries: Callable[[], bool] = lambda: True
        self._book = book
        self._registry = registry
        self._ledger = ledger
        self._clock = clock
        self._waiting: dict[str, Waiter] = {}
        self._expected: dict[str, Requested] = {}
        self._inherited: set[str] = set()
        self._closed = False
        self._left = Wakeup()
        self._returned = Wakeup()

    # For adapters.

    async def ask(self, ask: Ask, returning: bool = False, details: Details = NO_DETAILS) -> Waiter:
        """`returning` says that an earlier bridge took this request, so it needs an answer."""
        is_inquiry, request_id = isinstance(ask.action, Inquiry), ask.asker.request_id
        waiter = Waiter(ask.asker, details, is_inquiry and ask.asker.dialog != "none")
        if self._closed and returning:
            waiter.fail(_LOST)
        elif self._closed:
            waiter.end(None)
        elif request_id in self._waiting:
            waiter.fail(fault_answer("another request with this id is already waiting"))
        elif returning or request_id in self._expected:
            self._take_back(waiter)
        elif self.is_disowned:
            waiter.end(None)
        elif is_inquiry and ask.asker.dialog != "open" and not self.gateway_shows_inquiries():
            waiter.fail(NOBODY_ANSWERED)  # It would wait where nobody can see it.
        else:
            self._waiting[request_id] = waiter
            try:
                await self._registry.send(with_unfiled_rules(ask, self._book))
            except BaseException:
                del self._waiting[request_id]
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
            waiter.early_reports.append(lambda: self.seen_in_terminal(waiter, answer, sign))
            return
        self._ledger.post(SeenInTerminal(waiter.request.approval_id, answer, sign))
        self._dismiss(waiter)

    def hand_back(self, waiter: Waiter) -> None:
        """Leave it to the terminal. An answer that reaches the ledger first still stands."""
        if waiter.request is None:
            waiter.early_reports.append(lambda: self.hand_back(waiter))
        else:
            self._ledger.post(HandBack(waiter.request.approval_id))

    def answer_unconfirmed(self, waiter: Waiter) -> None:
        """The answer was sent, but there is no sign that the agent acted on it."""
        if waiter.request:
            self._ledger.post(WaiterLost(waiter.request.approval_id))
        self._dismiss(waiter)

    def withdraw(self, waiter: Waiter) -> None:
        """A started run no longer waits, and has no terminal that could have answered."""
        if waiter.request is None:
            waiter.early_reports.append(lambda: self.withdraw(waiter))
            return
        self._ledger.post(WaiterLost(waiter.request.approval_id, "run_ended"))
        self._dismiss(waiter)

    def refused_with_another(self, waiter: Waiter) -> None:
        """The agent dropped it because another was refused, so no answer of its own counted."""
        waiter.end(None)
        if waiter.request is None:
            waiter.early_reports.append(lambda: self.refused_with_another(waiter))
            return
        self._ledger.post(WaiterLost(waiter.request.approval_id, "refused_with_another"))
        self._dismiss(waiter)

    def ran(self, waiter: Waiter, receipt: Receipt) -> None:
        """Recorded only for an allow, so report a terminal's yes first."""
        if waiter.request is None:
            waiter.early_reports.append(lambda: self.ran(waiter, receipt))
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

    # For the transport.

    def details_of(self, request: Requested) -> Details | None:
        waiter = self._waiting.get(request.provider_request_id)
        return waiter.details if waiter and not waiter.over else None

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

    def set_disowned(self, is_disowned: bool) -> None:
        self.is_disowned = is_disowned
        for request in self._book.pending() if is_disowned else ():
            self._ledger.post(Disowned(request.approval_id))

    def not_taken(self, message: NotTaken) -> None:
        waiter = self._waiting.get(message.request_id)
        if waiter is None:
            return
        waiter.end(None)
        self._dismiss(waiter)
        if folder := message.unregistered:
            self.unregistered[folder] = self.unregistered.get(folder, 0) + 1

    def update(self, approval: Approval) -> None:
        request = approval.request
        if self.is_disowned and approval.ending is None:  # It was being rated at the time.
            self._ledger.post(Disowned(request.approval_id))
        waiter = self._waiting.get(request.provider_request_id)
        if waiter is None:
            return
        if waiter.request is None:
            waiter.request = request
            waiter.changed.notify()
            for report in waiter.early_reports:
                report()
        if approval.ending and not waiter.over and waiter.request == request:
            waiter.end(answer_to(approval))
            if waiter.answer is None:
                self._dismiss(waiter)

    def close(self, cause: str) -> None:
        """Nothing more can be recorded, so deny whoever has no answer yet."""
        self._closed = True
        for waiter in self._waiting.values():
            if not waiter.over:
                waiter.fail(fault_answer(cause))

    async def emptied(self) -> None:
        await self._left.until(lambda: not self._waiting)

    def _take_back(self, waiter: Waiter) -> None:
        asker = waiter.asker
        request = self._expected.get(asker.request_id)
        if request and (request.session_id, request.input_hash) == (
            asker.session_id,
            asker.input_hash,
        ):
            del self._expected[asker.request_id]
            self._returned.notify()
            # A question or a plan that has expired since has closed, as it has no answer to take.
            if approval := self._book.open.get(request.approval_id):
                self._waiting[asker.request_id] = waiter
                self.update(approval)
                return
        for closed in self._book.recent.values():
            if closed.request.provider_request_id == asker.request_id and closed.ending:
                earlier = None if closed.superseded else answer_to(closed)
                # An allow is spent once its approval has closed.
                if earlier and earlier.decision == "allow":
                    break
                waiter.end(earlier)
                return
        waiter.fail(_LOST)

    def _dismiss(self, waiter: Waiter) -> None:
        if self._waiting.get(waiter.asker.request_id) is waiter:
            del self._waiting[waiter.asker.request_id]
            self._left.notify()

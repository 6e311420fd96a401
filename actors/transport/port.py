"""All of the bridge that an agent's adapter or run driver may use. Nothing here can decide."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from actors.transport.runs.finished_turns import CannotContinue, Resumable
from actors.transport.runs.turn import Turn, TurnEnd
from actors.transport.waiting.answers import NOBODY_ANSWERED, Answer, fault_answer
from actors.transport.waiting.details import NO_DETAILS, Details
from actors.transport.waiting.unfiled_rules import with_unfiled_rules
from actors.transport.waiting.waiters import RETURN_SECONDS, Waiter
from actors.transport.work import Look, TurnState
from events.base import Agent, Receipt
from events.book import Book
from events.lifecycle import awaits_receipt
from events.messages import Ask, Screened
from events.policy import Policy
from events.stored import Requested, TerminalAnswer

if TYPE_CHECKING:
    from actors.transport.actor import Transport

__all__ = [
    "NOBODY_ANSWERED",
    "NO_DETAILS",
    "RETURN_SECONDS",
    "AgentPort",
    "Answer",
    "CannotContinue",
    "ClosingMessages",
    "Details",
    "RequestHistory",
    "Resumable",
    "TerminalTurns",
    "Turn",
    "TurnEnd",
    "TurnState",
    "Waiter",
    "WaitingPort",
    "fault_answer",
]


class WaitingPort(Protocol):
    """Asking, and reporting what became of the answer. `Waiters` describes each method."""

    async def ask(
        self, ask: Ask, returning: bool = False, details: Details = NO_DETAILS
    ) -> Waiter: ...

    def seconds_left(self, request: Requested) -> float: ...

    def answer_taken(self, waiter: Waiter) -> None: ...

    def hand_back(self, waiter: Waiter) -> None: ...

    def answer_unconfirmed(self, waiter: Waiter) -> None: ...

    def seen_in_terminal(self, waiter: Waiter, answer: TerminalAnswer, sign: str) -> None: ...

    def refused_with_another(self, waiter: Waiter) -> None: ...

    def ran(self, waiter: Waiter, receipt: Receipt) -> None: ...

    def ran_before_restart(self, session_id: str, input_hash: str, receipt: Receipt) -> None: ...


class ClosingMessages(Protocol):
    """Passing on how a person's own run ended, if they want to hear it."""

    @property
    def send_terminal_results(self) -> bool: ...

    async def terminal_result(
        self,
        provider: Agent,
        session_id: str,
        folder: str,
        words: object,
        turn_id: str | None = None,
        resumable: Resumable | None = None,
    ) -> None: ...


class TerminalTurns(Protocol):
    """Which of a person's own sessions are in the middle of a turn. See `Work`."""

    def turn_seen(self, provider: Agent, session: str, look: Look | None = None) -> None: ...

    def turn_ended(self, provider: Agent, session: str) -> None: ...


class RequestHistory:
    """What the log shows of earlier requests, including those from before a restart."""

    def __init__(self, book: Book) -> None:
        self._book = book

    @classmethod
    def of(cls, source: RequestHistory | Book) -> RequestHistory:
        """The released constructors were given the book."""
        return source if isinstance(source, RequestHistory) else cls(source)

    def was_taken(self, request_id: str) -> bool:
        approvals = (*self._book.open.values(), *self._book.recent.values())
        return any(approval.request.provider_request_id == request_id for approval in approvals)

    def is_owed_receipt(self, session_id: str, input_hash: str) -> bool:
        return any(
            (one.request.session_id, one.request.input_hash) == (session_id, input_hash)
            and awaits_receipt(one)
            for one in self._book.recent.values()
        )

    def last_closed(self, id_prefix: str) -> Requested | None:
        requests = (approval.request for approval in reversed(self._book.recent.values()))
        return next(
            (one for one in requests if one.provider_request_id.startswith(id_prefix)), None
        )


class AgentPort:
    def __init__(self, transport: Transport) -> None:
        self.waiters: WaitingPort = transport.waiters
        self.closing_messages: ClosingMessages = transport.agent_messages
        self.terminal_turns: TerminalTurns = transport.work
        self.history = RequestHistory(transport.book)
        self._transport = transport

    @classmethod
    def of(cls, source: AgentPort | Transport) -> AgentPort:
        """The released constructors were given the transport."""
        return source if isinstance(source, AgentPort) else cls(source)

    @property
    def policy(self) -> Policy:
        return self._transport.book.policy

    @property
    def is_away(self) -> bool:
        """As the gateway last said. False until it has."""
        return self._transport.work.away

    async def until_back(self) -> None:
        """Until the gateway has said that the person is not away."""
        work = self._transport.work
        await work.changed.until(lambda: work.keep_awake is not None and not work.away)

    async def screen(self, ask: Ask) -> Screened | None:
        """Its tier and ruling, without asking anyone. None if the folder is in no project."""
        return await self._transport.screening.screen(with_unfiled_rules(ask, self._transport.book))

    async def session_ended(self, session_id: str) -> None:
        """It can now go on only as a copy, and the rules that were for it alone end."""
        self._transport.agent_messages.finished.session_ended(session_id)
        await self._transport.rules.end_session(session_id)

    def is_started_run(self, provider: Agent, conversation: str) -> bool:
        """Such a run asks over its own streams, so its hooks must stand aside."""
        return self._transport.turns.owns(provider, conversation)

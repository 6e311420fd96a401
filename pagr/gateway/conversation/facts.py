"""What the handling of a message may know. Whatever can be large is a method, read on demand."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from events.base import Agent
from events.wire.reports import Session
from pagr.gateway.conversation.kept import KeptOrder
from pagr.gateway.conversation.model import Aside, MachineRules, Request, Shown
from pagr.gateway.conversation.presence import Absence
from pagr.gateway.conversation.run_dialogue import Target
from pagr.gateway.settings import Settings


class KnownRun(NamedTuple):
    device_id: str
    session: Session
    is_active: bool


class ChatFacts(Protocol):
    """As they were before the message: no effect shows here."""

    now_ms: int
    wall_ms: int
    codes_since_ms: int  # A request that ended after this still holds its number.
    settings: Settings
    person: str | None
    linked_ms: int  # By the service's clock. What was said before then is history.
    link_code: str | None
    link_until_ms: int
    opted_out: bool
    sender_can_be_forged: bool

    def was_heard(self, message_id: str) -> bool: ...

    def button_key(self) -> bytes: ...

    def is_online(self, device_id: str) -> bool: ...

    def shown(self, since_ms: int, quoted: str | None, code: int | None = None) -> Sequence[Shown]:
        """The prompt that is quoted, and those still open at `since_ms`, if with that `code`."""

    def questions(self, since_ms: int) -> Sequence[Shown]:
        """Of the prompts still open at `since_ms`, those that are an agent's questions."""

    def answered_question(self, ref: str | None) -> Request | None:
        """The request, if that message is one of its earlier questions."""

    def untold_expiries(self) -> Sequence[Request]: ...

    def offered(self, approval_id: str) -> Request | None:
        """That request, if this chat may have been sent it."""

    def earlier_answer(self, approval_id: str) -> str | None: ...

    def absences(self) -> Sequence[Absence]:
        """The machines that are out of reach."""

    def kept_orders(self) -> Sequence[KeptOrder]: ...

    def aside_ms(self, kind: Aside) -> int | None:
        """When one may last have reached the person."""

    def has_summarised(self) -> bool:
        """Whether a request that the person knows only from a summary is still waiting."""

    def last_answered(self, since_ms: int) -> Request | None:
        """What this chat answered last, unless that had ended by `since_ms`."""

    def rules(self) -> Sequence[MachineRules]: ...

    def targets(self) -> Sequence[Target]: ...

    def run(self, session_id: str) -> KnownRun | None: ...

    def latest_run(self, target: Target, agent: Agent | None) -> KnownRun | None:
        """One at work, or else the newest."""

    def terminal_turn_ended_at(self, target: Target) -> str | None:
        """By its machine's clock, for the last one whose closing message was sent."""

    def recent_runs(self) -> Sequence[KnownRun]:
        """Those at work, and then the newest."""

    def subject_of(self, ref: str | None) -> str | None:
        """The session that one of Pagr's messages was about."""

"""All that the log says about one approval."""

from dataclasses import dataclass, field
from typing import Literal

from events.base import DecidedBy, Outcome
from events.inquiries import Kind, kind_of
from events.lifecycle import outcome_of
from events.records import Record
from events.standing import StandingRule
from events.stored import (
    Abandoned,
    Approval,
    Decided,
    Delivered,
    HandedBack,
    Requested,
    Run,
    Unconfirmed,
)
from pagr.audit.figures import Entry
from pagr.audit.times import written_ms

RuleRole = Literal["asked", "decided", "added"]


@dataclass(frozen=True)
class Violation:
    seq: int
    approval_id: str | None
    fault: str


@dataclass(slots=True)
class Story:
    """`records` lacks whatever was pruned. `approval` is whole, since snapshots carry it."""

    approval: Approval
    records: list[Record]
    violations: list[Violation] = field(default_factory=list)
    run: Run | None = None  # As it stood when it asked, if Pagr started the agent.

    @property
    def request(self) -> Requested:
        return self.approval.request

    @property
    def kind(self) -> Kind:
        return kind_of(self.approval.request.inquiry)

    @property
    def result(self) -> tuple[Outcome | Literal["pending"], DecidedBy | None]:
        return outcome_of(self.approval) or ("pending", None)

    @property
    def rules(self) -> list[tuple[RuleRole, StandingRule]]:
        """The person's rules that had a part in it, and those that its answer added."""
        asked_by, ending = self.approval.request.asked_by, self.approval.ending
        named: list[tuple[RuleRole, StandingRule]] = []
        if asked_by:
            named += (("asked", rule) for rule in asked_by)
        if isinstance(ending, Decided) and ending.rules:
            role: RuleRole = "decided" if ending.by == "rule" else "added"
            named += ((role, rule) for rule in ending.rules)
        return named

    @property
    def began_before_prune(self) -> bool:
        return not (self.records and isinstance(self.records[0].event, Requested))

    @property
    def channel(self) -> str | None:
        """Where the answer that stood came from."""
        stood = self.approval.superseded or self.approval.ending
        return stood.channel if isinstance(stood, Decided) else None

    @property
    def delivered(self) -> bool:
        return isinstance(self.approval.delivery, Delivered)

    @property
    def is_in_doubt(self) -> bool:
        """The agent never confirmed the decision that stands."""
        approval = self.approval
        is_unconfirmed = isinstance(approval.delivery, Unconfirmed) and not approval.superseded
        return is_unconfirmed and isinstance(approval.ending, Decided)

    @property
    def ended_ms(self) -> int | None:
        """When the answer that stood was recorded."""
        return self._recorded_ms(self.approval.superseded or self.approval.ending)

    @property
    def waited_ms(self) -> int | None:
        ended = self.ended_ms
        return None if ended is None else max(ended - self.request.asked_ms, 0)

    @property
    def ended_at_once(self) -> bool:
        ending, first = self.approval.ending, self.records[:2]
        if isinstance(ending, Decided):
            return ending.by in ("rule", "smart")
        in_one_write = len(first) == 2 and first[0].batch == first[1].batch
        return isinstance(ending, Abandoned | HandedBack) and in_one_write

    @property
    def entry(self) -> Entry:
        """Its wait stops at the first ending. Word of the terminal's answer can come far later."""
        request, ended = self.request, self._recorded_ms(self.approval.ending)
        return Entry(
            self.kind,
            request.project,
            request.asked_ms,
            request.deadline.wall_ms,
            *self.result,
            ended_at_once=self.ended_at_once,
            lasted_ms=None if ended is None else ended - request.asked_ms,
            is_textable=request.tier != "A" or bool(request.asked_by),
        )

    def _recorded_ms(self, event: object) -> int | None:
        for record in self.records:
            if record.event is event or record.event == event:
                return written_ms(record)
        return None

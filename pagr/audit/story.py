"""All that the log says about one approval."""

from dataclasses import dataclass, field
from typing import Literal

from events.base import DecidedBy, Outcome
from events.lifecycle import outcome_of
from events.records import Record
from events.stored import Approval, Decided, Delivered, Requested, Run
from pagr.audit.times import written_ms


@dataclass(frozen=True)
class Violation:
    seq: int
    approval_id: str | None
    fault: str


@dataclass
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
    def result(self) -> tuple[Outcome | Literal["pending"], DecidedBy | None]:
        return outcome_of(self.approval) or ("pending", None)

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
    def ended_ms(self) -> int | None:
        """When the answer that stood was recorded."""
        stood = self.approval.superseded or self.approval.ending
        return next((written_ms(record) for record in self.records if record.event == stood), None)

    @property
    def waited_ms(self) -> int | None:
        ended = self.ended_ms
        return None if ended is None else max(ended - self.request.asked_ms, 0)

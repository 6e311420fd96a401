"""Folding the log into one story for each approval, in memory that does not grow with the log."""

from collections import OrderedDict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from events.lifecycle import IllegalMove, advance, phase_of
from events.policy import Policy
from events.records import Record
from events.stored import (
    Approval,
    ApprovalEvent,
    Decided,
    DecisionRefused,
    PolicyChanged,
    Requested,
    Snapshot,
)
from pagr.audit.chain import BrokenChain
from pagr.audit.rules import faults_in_decision, faults_in_request

_VIOLATIONS_KEPT = 100


@dataclass
class Story:
    approval: Approval
    records: list[Record]


@dataclass(frozen=True)
class Violation:
    seq: int
    approval_id: str | None
    fault: str


class Replay:
    """The findings are complete once `stories` is exhausted."""

    def __init__(self) -> None:
        self.records = 0
        self.last: Record | None = None
        self.damage: BrokenChain | None = None
        self.violations: list[Violation] = []
        self._policy = Policy()
        self._untold: OrderedDict[str, Story] = OrderedDict()

    def stories(self, records: Iterable[Record]) -> Iterator[Story]:
        """Oldest first. Damage ends the log, and what came before it is still told."""
        try:
            for record in records:
                self._take(record)
                self.records, self.last = self.records + 1, record
                if isinstance(record.event, Snapshot):
                    yield from self._finished_before(record.event)
        except BrokenChain as damage:
            self.damage = damage
        yield from self._untold.values()

    def _finished_before(self, snapshot: Snapshot) -> Iterator[Story]:
        """What a snapshot leaves out can never be mentioned again."""
        remembered = {approval.request.approval_id for approval in snapshot.approvals}
        while self._untold and next(iter(self._untold)) not in remembered:
            yield self._untold.popitem(last=False)[1]

    def _take(self, record: Record) -> None:
        match event := record.event:
            case Requested() if event.approval_id in self._untold:
                self._report(record, event.approval_id, ["it was requested twice"])
            case Requested():
                self._untold[event.approval_id] = Story(Approval(event), [record])
                self._report(record, event.approval_id, faults_in_request(event))
            case ApprovalEvent():
                self._report(record, event.approval_id, self._advance(record, event))
            case DecisionRefused() if event.approval_id in self._untold:
                self._untold[event.approval_id].records.append(record)
            case PolicyChanged():
                self._policy = event.policy
            case Snapshot() if self.last is None:
                self._policy = event.policy
                for approval in event.approvals:
                    self._untold[approval.request.approval_id] = Story(approval, [])
            case Snapshot():
                self._report(record, None, self._faults_in_snapshot(event))

    def _advance(self, record: Record, event: ApprovalEvent) -> Iterator[str]:
        story = self._untold.get(event.approval_id)
        if story is None:
            yield "it has an ending but was never requested"
            return
        story.records.append(record)
        if isinstance(event, Decided):
            yield from faults_in_decision(event, record.at, story.approval.request, self._policy)
        try:
            story.approval = advance(story.approval, event)
        except IllegalMove as move:
            yield f"the log holds {move}"

    def _faults_in_snapshot(self, snapshot: Snapshot) -> Iterator[str]:
        """The bridge trusts a snapshot at start-up, so it must say what the events say."""
        if snapshot.policy != self._policy:
            yield "the snapshot changes the policy"
        stated = {approval.request.approval_id: approval for approval in snapshot.approvals}
        for approval_id in stated.keys() - self._untold.keys():
            yield f"the snapshot invents {approval_id}"
        for approval_id, story in self._untold.items():
            if approval_id in stated:
                if _essence(stated[approval_id]) != _essence(story.approval):
                    yield f"the snapshot changes {approval_id}"
            elif phase_of(story.approval) != "closed":
                yield f"the snapshot drops {approval_id}, which is still open"

    def _report(self, record: Record, approval_id: str | None, faults: Iterable[str]) -> None:
        for fault in faults:
            if len(self.violations) < _VIOLATIONS_KEPT:
                self.violations.append(Violation(record.seq, approval_id, fault))


def _essence(approval: Approval) -> object:
    request = approval.request
    after = approval.ending, approval.delivery, approval.superseded
    return request.binding, request.tier, request.deadline, after

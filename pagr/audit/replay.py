"""Folding the log into one story for each approval, in memory that does not grow with the log."""

from collections import OrderedDict
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing

from msgspec.structs import replace

from events.book import RECENT_APPROVALS
from events.lifecycle import IllegalMove, advance, phase_of
from events.policy import Policy
from events.records import Record
from events.stored import (
    Approval,
    ApprovalEvent,
    Decided,
    PolicyChanged,
    ProjectRegistered,
    ProjectRemoved,
    Requested,
    RulesChanged,
    Run,
    RunEvent,
    SessionContinued,
    Snapshot,
    tag_of,
)
from pagr.audit import rules
from pagr.audit.chain import BrokenChain
from pagr.audit.finished import FinishedStories
from pagr.audit.runs import RunAudit
from pagr.audit.standing import RuleAudit
from pagr.audit.story import Story, Violation
from pagr.audit.times import written_ms

# Well past what a bridge remembers. It bounds memory even where snapshots are far apart.
_CLOSED_KEPT = 4 * RECENT_APPROVALS


class Replay:
    """The findings are complete once `stories` is exhausted."""

    def __init__(
        self,
        on_turn: Callable[[Run], None] = lambda run: None,
        on_continued: Callable[[Record], None] = lambda record: None,
    ) -> None:
        self._on_continued = on_continued
        self._runs = RunAudit(on_turn)
        self._standing = RuleAudit()
        self.records = 0
        self.last: Record | None = None
        self.damage: BrokenChain | None = None
        self.violations: list[Violation] = []
        self._policy = Policy()
        self._projects: set[str] = set()
        self._begun = 0
        # Those that may be mentioned again, oldest first, each with its place in the telling.
        self._live: OrderedDict[str, tuple[int, Story]] = OrderedDict()
        self._closed: OrderedDict[str, None] = OrderedDict()
        self._finished = FinishedStories()
        self._has_news = False

    def stories(self, records: Iterable[Record]) -> Iterator[Story]:
        """Oldest first. Damage ends the log, and what came before it is still told."""
        with closing(self._finished):
            try:
                for record in records:
                    event = record.event
                    if type(event) is Requested:
                        self._request(record, event)
                    elif isinstance(event, ApprovalEvent):
                        self._advance(record, event)
                    else:
                        self._take_other(record)
                    self.records += 1
                    self.last = record
                    if self._has_news:
                        self._has_news = False
                        oldest = next(iter(self._live.values()), (self._begun,))[0]
                        yield from self._finished.take_before(oldest)
            except BrokenChain as damage:
                self.damage = damage
            self._runs.finish()
            for position, story in self._live.values():
                yield from self._finished.take_before(position)
                yield story
            yield from self._finished.take_before(self._begun)

    def _take_other(self, record: Record) -> None:
        match event := record.event:
            case RunEvent():
                self._report(record, None, self._runs.take(event, self._projects))
            case SessionContinued():
                self._on_continued(record)
                if event.project_id not in self._projects:
                    fault = f"{event.session_id} was told to go on in an unregistered project"
                    self._report(record, None, [fault])
            case RulesChanged():
                self._report(record, None, self._standing.take(event))
            case PolicyChanged():
                self._policy = event.policy
            case ProjectRegistered():
                self._projects.add(event.project.project_id)
            case ProjectRemoved():
                self._projects.discard(event.project_id)
            case Snapshot() if self.last is None:
                self._start_from(record, event)
            case Snapshot():
                self._compare(record, event)
            case _:  # Any other event that names an approval is a note in its story.
                if story := self._find(getattr(event, "approval_id", "")):
                    story.records.append(record)

    def _request(self, record: Record, request: Requested) -> None:
        approval_id, faults = request.approval_id, []
        run = self._runs.runs.get(request.session_id)
        if earlier := self._live.get(approval_id):
            earlier[1].records.append(record)
        else:
            self._begin(Story(Approval(request), [record], [], run))
        if earlier or self._finished.has_seen(approval_id):
            faults.append("it was requested twice")
        faults += rules.faults_in_request(request)
        if run:
            faults += self._runs.faults_in_request(request)
        if request.asked_by:
            faults += self._standing.faults_in_request(request)
        faults += rules.faults_in_deadline(request, written_ms(record), self._policy)
        if faults:
            self._report(record, approval_id, faults)

    def _advance(self, record: Record, event: ApprovalEvent) -> None:
        approval_id = event.approval_id
        if (found := self._live.get(approval_id)) is None:
            when = (
                "had long ended" if self._finished.has_seen(approval_id) else "was never requested"
            )
            self._report(record, approval_id, [f"{tag_of(event)} came for one that {when}"])
            return
        story = found[1]
        story.records.append(record)
        approval = story.approval
        faults = [*rules.faults_in_order(approval, event)]
        try:
            story.approval = approval = advance(approval, event)
        except IllegalMove as move:
            faults = faults or [f"the log holds {move}"]
        if type(event) is Decided:
            faults += rules.faults_in_decision(event, approval.request)
            faults += self._standing.take_decision(event)
            faults += rules.faults_in_circumstances(
                event, approval.request, written_ms(record), self._policy, self._projects
            )
        if faults:
            self._report(record, approval_id, faults)
        if phase_of(approval) == "closed":
            self._closed[approval_id] = None
            if len(self._closed) > _CLOSED_KEPT:
                self._retire(next(iter(self._closed)))

    def _start_from(self, record: Record, snapshot: Snapshot) -> None:
        """After a prune, the first snapshot is all that is left of what came before."""
        self._policy = snapshot.policy
        self._projects = {project.project_id for project in snapshot.projects}
        self._report(record, None, self._runs.start_from(snapshot, record.seq == 1))
        self._report(record, None, self._standing.start_from(snapshot, record.seq == 1))
        for approval in sorted(snapshot.approvals, key=lambda kept: kept.request.asked_ms):
            request = approval.request
            if self._find(request.approval_id):
                self._report(record, request.approval_id, ["the snapshot holds it twice"])
                continue
            self._begin(Story(approval, []))
            faults = list(rules.faults_in_request(request))
            if isinstance(approval.ending, Decided):
                faults += rules.faults_in_decision(approval.ending, request)
            if record.seq == 1:
                faults.append("the snapshot invents it")
            self._report(record, request.approval_id, faults)

    def _compare(self, record: Record, snapshot: Snapshot) -> None:
        """The bridge trusts a snapshot at start-up, so it must say what the events say."""
        if snapshot.policy != self._policy:
            self._report(record, None, ["the snapshot changes the policy"])
        if {project.project_id for project in snapshot.projects} != self._projects:
            self._report(record, None, ["the snapshot changes the projects"])
        self._report(record, None, self._runs.compare(snapshot))
        self._report(record, None, self._standing.compare(snapshot))
        for stated in snapshot.approvals:
            approval_id = stated.request.approval_id
            if (story := self._find(approval_id)) is None:
                self._report(record, approval_id, ["the snapshot invents it"])
            elif not _is_same(stated, story.approval):
                self._report(record, approval_id, ["the snapshot changes it"])
        # What a snapshot leaves out can never be mentioned again.
        remembered = {stated.request.approval_id for stated in snapshot.approvals}
        for approval_id, (_, story) in list(self._live.items()):
            if approval_id not in remembered:
                if phase_of(story.approval) != "closed":
                    self._report(record, approval_id, ["the snapshot drops it while it is open"])
                self._retire(approval_id)

    def _find(self, approval_id: str) -> Story | None:
        found = self._live.get(approval_id)
        return found[1] if found else None

    def _begin(self, story: Story) -> None:
        self._live[story.approval.request.approval_id] = self._begun, story
        self._begun += 1

    def _retire(self, approval_id: str) -> None:
        self._closed.pop(approval_id, None)
        self._finished.put(*self._live.pop(approval_id))
        self._has_news = True

    def _report(self, record: Record, approval_id: str | None, faults: Iterable[str]) -> None:
        for fault in faults:
            violation = Violation(record.seq, approval_id, fault)
            self.violations.append(violation)
            if story := self._find(approval_id or ""):
                story.violations.append(violation)


def _is_same(stated: Approval, told: Approval) -> bool:
    """But for the evidence, which snapshots leave out."""
    return stated == replace(told, request=replace(told.request, evidence=stated.request.evidence))

"""The bridge's state: a fold over the log, the same live and after a restart."""

from msgspec.structs import replace

from events.lifecycle import IllegalMove, advance, phase_of
from events.policy import Policy
from events.projects import Project
from events.runs import RECENT_RUNS, advance_run
from events.standing import StandingRule
from events.stored import (
    FORMAT_VERSION,
    Approval,
    ApprovalEvent,
    BridgeStarted,
    BridgeStopping,
    CommandAccepted,
    Decided,
    Event,
    PolicyChanged,
    ProjectRegistered,
    ProjectRemoved,
    Requested,
    RulesChanged,
    Run,
    RunEvent,
    Snapshot,
    tag_of,
)

# Closed approvals are kept for late news and for a gateway that missed them. The log has the rest.
RECENT_APPROVALS = 500


class Book:
    def __init__(self) -> None:
        self.policy = Policy()
        self.projects: dict[str, Project] = {}
        self.open: dict[str, Approval] = {}
        self.recent: dict[str, Approval] = {}
        self.commands: dict[str, CommandAccepted] = {}
        self.runs: dict[str, Run] = {}  # The one that changed last comes last.
        self.rules: dict[str, StandingRule] = {}
        self.temporary_rules: dict[str, StandingRule] = {}  # Those among them that are in no file.
        self.rule_uses: dict[str, int] = {}
        self.rules_unreadable = False
        self.stopping = False

    def find(self, approval_id: str) -> Approval | None:
        return self.open.get(approval_id) or self.recent.get(approval_id)

    def pending(self) -> list[Requested]:
        return [approval.request for approval in self.open.values() if approval.ending is None]

    def active_runs(self) -> list[Run]:
        return [run for run in self.runs.values() if run.ending is None]

    def apply(self, event: Event) -> None:
        match event:
            case Requested():
                if self.find(event.approval_id):
                    raise IllegalMove(f"{event.approval_id} was requested twice")
                self._file(Approval(replace(event, evidence=None)))
                self._count_uses(event.asked_by)
            case ApprovalEvent():
                approval = self.find(event.approval_id)
                if approval is None:
                    raise IllegalMove(f"{tag_of(event)} for the unknown {event.approval_id}")
                self._file(advance(approval, event))
                if isinstance(event, Decided) and event.by == "rule":
                    self._count_uses(event.rules)
            case RulesChanged():
                self._change_rules(event)
            case RunEvent():
                self._file_run(advance_run(self.runs.get(event.session_id), event))
            case CommandAccepted():
                self.commands[event.command_id] = event
            case PolicyChanged():
                self.policy = event.policy
            case ProjectRegistered():
                self.projects[event.project.project_id] = event.project
            case ProjectRemoved():
                self.projects.pop(event.project_id, None)
            case BridgeStarted() | BridgeStopping():
                self.stopping = isinstance(event, BridgeStopping)
            case Snapshot():
                self._restore(event)

    def snapshot(self, now_ms: int) -> Snapshot:
        return Snapshot(
            format=FORMAT_VERSION,
            policy=self.policy,
            projects=tuple(self.projects.values()),
            approvals=(*self.recent.values(), *self.open.values()),
            commands=tuple(seen for seen in self.commands.values() if seen.keep_until_ms > now_ms),
            runs=tuple(self.runs.values()),
            rules=tuple(self.rules.values()),
            rule_uses=tuple(self.rule_uses.items()),
            rules_unreadable=self.rules_unreadable,
        )

    def _restore(self, snapshot: Snapshot) -> None:
        self.policy = snapshot.policy
        self.projects = {project.project_id: project for project in snapshot.projects}
        self.commands = {seen.command_id: seen for seen in snapshot.commands}
        self.runs = {run.start.session_id: run for run in snapshot.runs}
        self.rules, self.temporary_rules, self.rule_uses = {}, {}, dict(snapshot.rule_uses)
        self._change_rules(RulesChanged(snapshot.rules, unreadable=snapshot.rules_unreadable))
        self.open, self.recent = {}, {}
        for approval in snapshot.approvals:
            self._file(approval)

    def _change_rules(self, change: RulesChanged) -> None:
        self.rules_unreadable = change.unreadable
        for rule_id in change.removed:
            for by_id in (self.rules, self.temporary_rules, self.rule_uses):
                by_id.pop(rule_id, None)
        for rule in change.added:
            self.rules[rule.id] = rule
            self.temporary_rules.pop(rule.id, None)
            if rule.until:
                self.temporary_rules[rule.id] = rule

    def _count_uses(self, rules: tuple[StandingRule, ...]) -> None:
        for rule in rules:
            self.rule_uses[rule.id] = self.rule_uses.get(rule.id, 0) + 1

    def _file_run(self, run: Run) -> None:
        self.runs.pop(run.start.session_id, None)
        self.runs[run.start.session_id] = run
        ended = [session_id for session_id, known in self.runs.items() if known.ending]
        for session_id in ended[:-RECENT_RUNS]:
            del self.runs[session_id]

    def _file(self, approval: Approval) -> None:
        approval_id = approval.request.approval_id
        if phase_of(approval) != "closed":
            self.open[approval_id] = approval
            return
        self.open.pop(approval_id, None)
        self.recent[approval_id] = approval
        if len(self.recent) > RECENT_APPROVALS:
            del self.recent[next(iter(self.recent))]

"""What the gateway has yet to be told.

This holds ids rather than frames, and describes each as it stands when its turn comes. So a slow
or absent gateway costs no memory, and is never sent a prompt that has already ended.
"""

from collections import deque

from msgspec.structs import replace

from actors.wakeup import Wakeup
from events.book import Book
from events.inquiries import without_words
from events.lifecycle import cause_of, outcome_of, phase_of
from events.moments import to_iso
from events.stored import (
    Approval,
    ApprovalEvent,
    Decided,
    Delivered,
    Ending,
    Event,
    ProjectRegistered,
    ProjectRemoved,
    Requested,
    RulesChanged,
    RunEvent,
)
from events.wire.frames import INQUIRIES, RULES, WORK
from events.wire.reports import (
    Delivery,
    Heartbeat,
    MachineState,
    Payload,
    ProjectGone,
    Prompt,
    Resolution,
)
from events.wire.rules import listed, rule_list
from events.wire.sessions import session_of

_MAX_UNTOLD = 2000  # More than the book holds, so only what it has forgotten is dropped.


class UnsentReports:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._urgent: deque[Payload] = deque(maxlen=_MAX_UNTOLD)
        self._untold: dict[str, None] = {}
        self._understood: tuple[str, ...] = ()
        self._sends_inquiries = False
        self._state = MachineState(working=False)
        self.changed = Wakeup()

    @property
    def understood(self) -> tuple[str, ...]:
        """By the gateway that was reached last."""
        return self._understood

    def is_empty(self) -> bool:
        return not (self._urgent or self._untold)

    def note(self, event: Event) -> None:
        match event:
            case ApprovalEvent():
                self._note_waiting(event)
                self._untold[event.approval_id] = None
            case RunEvent():
                self._untold[event.session_id] = None
            case ProjectRegistered():
                self._untold[event.project.project_id] = None
            case ProjectRemoved():
                self._untold[event.project_id] = None
            case RulesChanged():
                self._untold[RULES] = None
        if len(self._untold) > _MAX_UNTOLD:
            self._untold = {subject: None for subject in self._untold if self._is_known(subject)}
        self.changed.notify()

    def add(self, payload: Payload) -> None:
        self._urgent.append(payload)
        self.changed.notify()

    def add_heartbeat(self) -> None:
        self.add(Heartbeat(active_sessions=len(self._book.active_runs())))

    def set_working(self, working: bool) -> None:
        self._set_state(replace(self._state, working=working))

    def set_leaving(self, cause: str) -> None:
        self._set_state(replace(self._state, leaving=cause))

    def _set_state(self, state: MachineState) -> None:
        self._state = state
        self._untold[WORK] = None
        self.changed.notify()

    def start_over(self, understood: tuple[str, ...] = ()) -> None:
        """Nothing that was sent is known to have arrived, so a new link is told everything."""
        self._urgent.clear()
        self._understood, book = understood, self._book
        self._sends_inquiries = False  # Until this gateway says that the person still wants them.
        self._untold = dict.fromkeys([WORK, *book.runs, *book.open, *book.recent, RULES])

    def set_consent(self, sends_inquiries: bool) -> None:
        """What was only announced is now told in full."""
        if sends_inquiries and not self._sends_inquiries:
            waiting = (one.approval_id for one in self._book.pending() if one.inquiry)
            self._untold.update(dict.fromkeys(waiting))
            self.changed.notify()
        self._sends_inquiries = sends_inquiries

    def take(self) -> Payload | None:
        if self._urgent:
            return self._urgent.popleft()
        while self._untold:
            subject = next(iter(self._untold))
            del self._untold[subject]
            if subject.startswith("proj_"):
                return self._book.projects.get(subject) or ProjectGone(subject)
            if run := self._book.runs.get(subject):
                return session_of(run, self._book)
            if subject == RULES and RULES in self._understood:
                return rule_list(self._book)
            if subject == WORK and WORK in self._understood:
                return self._state
            approval = self._book.find(subject)
            if approval and _needs(approval) in (None, *self._understood):
                return _describe(self._as_consented(approval), self._book)
        return None

    def _as_consented(self, approval: Approval) -> Approval:
        """Once it has ended, the gateway has its words already, or has no use for them."""
        inquiry = approval.request.inquiry
        if inquiry is None or (self._sends_inquiries and approval.ending is None):
            return approval
        request = replace(approval.request, inquiry=without_words(inquiry, "no_consent"))
        return replace(approval, request=request)

    def _note_waiting(self, event: ApprovalEvent) -> None:
        """A run's status says whether it waits for an approval."""
        approval = self._book.find(event.approval_id)
        if approval and isinstance(event, Requested | Ending):
            run = self._book.runs.get(approval.request.session_id)
            if run and run.ending is None:
                self._untold[run.start.session_id] = None

    def _is_known(self, subject: str) -> bool:
        if subject in self._book.runs or subject in (RULES, WORK):
            return True
        return subject.startswith("proj_") or self._book.find(subject) is not None


def _needs(approval: Approval) -> str | None:
    """What a gateway must understand to be told of it."""
    if approval.request.inquiry:
        return INQUIRIES
    return RULES if isinstance(approval.ending, Decided) and approval.ending.by == "rule" else None


def _describe(approval: Approval, book: Book) -> Prompt | Resolution:
    prompt = _prompt_for(approval.request, book)
    outcome = outcome_of(approval)
    if outcome is None:
        return prompt
    receipt = approval.ran.receipt if approval.ran else None
    delivery, cause = _delivery_of(approval), cause_of(approval)
    resolution = Resolution(prompt.approval_id, *outcome, prompt, delivery, receipt, cause)
    if isinstance(decided := approval.ending, Decided):
        return replace(resolution, rules=listed(decided.rules, book), selections=decided.selections)
    return resolution


def _delivery_of(approval: Approval) -> Delivery | None:
    if phase_of(approval) == "settled":
        return "waiting"
    if approval.superseded or approval.delivery is None:
        return None
    return "confirmed" if isinstance(approval.delivery, Delivered) else "unconfirmed"


def _prompt_for(request: Requested, book: Book) -> Prompt:
    return Prompt(
        approval_id=request.approval_id,
        session_id=request.session_id,
        project_id=request.project_id,
        provider=request.provider,
        provider_request_id=request.provider_request_id,
        action_type=request.action_type,
        preview=request.preview,
        preview_hash=request.preview_hash,
        hints=request.hints,
        expires_at=to_iso(request.deadline.wall_ms),
        tier=request.tier,
        reasons=request.reasons,
        project_name=request.project,
        requested_at=to_iso(request.asked_ms),
        dialog_open=request.dialog == "open",
        branch=request.branch,
        marks=request.marks,
        options=request.options,
        offers=request.offers,
        asked_by=listed(request.asked_by, book),
        inquiry=request.inquiry,
    )

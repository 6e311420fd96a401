"""What the gateway has yet to be told.

This holds ids rather than frames, and describes each as it stands when its turn comes. So a slow
or absent gateway costs no memory, and is never sent a prompt that has already ended.
"""

from collections import deque

from actors.wakeup import Wakeup
from events.book import Book
from events.lifecycle import outcome_of, phase_of
from events.moments import to_iso
from events.stored import (
    Approval,
    ApprovalEvent,
    Delivered,
    Ending,
    Event,
    ProjectRegistered,
    ProjectRemoved,
    Requested,
    RunEvent,
)
from events.wire.reports import Delivery, Heartbeat, Payload, ProjectGone, Prompt, Resolution
from events.wire.sessions import session_of

_MAX_UNTOLD = 2000  # More than the book holds, so only what it has forgotten is dropped.


class News:
    def __init__(self, book: Book) -> None:
        self._book = book
        self._urgent: deque[Payload] = deque(maxlen=_MAX_UNTOLD)
        self._untold: dict[str, None] = {}
        self.changed = Wakeup()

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
        if len(self._untold) > _MAX_UNTOLD:
            self._untold = {subject: None for subject in self._untold if self._is_known(subject)}
        self.changed.notify()

    def add(self, payload: Payload) -> None:
        self._urgent.append(payload)
        self.changed.notify()

    def add_heartbeat(self) -> None:
        self.add(Heartbeat(active_sessions=len(self._book.active_runs())))

    def start_over(self) -> None:
        """Nothing that was sent is known to have arrived, so a new link is told everything."""
        self._urgent.clear()
        self._untold = dict.fromkeys([*self._book.runs, *self._book.open, *self._book.recent])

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
            if approval := self._book.find(subject):
                return _describe(approval)
        return None

    def _note_waiting(self, event: ApprovalEvent) -> None:
        """A run's status says whether it waits for an approval."""
        approval = self._book.find(event.approval_id)
        if approval and isinstance(event, Requested | Ending):
            run = self._book.runs.get(approval.request.session_id)
            if run and run.ending is None:
                self._untold[run.start.session_id] = None

    def _is_known(self, subject: str) -> bool:
        if subject in self._book.runs:
            return True
        return subject.startswith("proj_") or self._book.find(subject) is not None


def _describe(approval: Approval) -> Prompt | Resolution:
    prompt = _prompt_for(approval.request)
    outcome = outcome_of(approval)
    if outcome is None:
        return prompt
    receipt = approval.ran.receipt if approval.ran else None
    return Resolution(prompt.approval_id, *outcome, prompt, _delivery_of(approval), receipt)


def _delivery_of(approval: Approval) -> Delivery | None:
    if phase_of(approval) == "settled":
        return "waiting"
    if approval.superseded or approval.delivery is None:
        return None
    return "confirmed" if isinstance(approval.delivery, Delivered) else "unconfirmed"


def _prompt_for(request: Requested) -> Prompt:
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
    )

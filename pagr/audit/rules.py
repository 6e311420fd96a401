"""Whether a recorded event kept the guarantees. These checks share no code with `decide`."""

from collections.abc import Container, Iterator
from operator import attrgetter

from events.policy import Policy
from events.stored import (
    Abandoned,
    AnsweredInTerminal,
    Approval,
    ApprovalEvent,
    Decided,
    Delivered,
    Expired,
    HandedBack,
    Ran,
    Requested,
)
from events.verdict import preview_hash
from pagr.audit import inquiries, standing

_ENDED = {
    Decided: "it had been decided",
    Expired: "it had expired",
    Abandoned: "a fault had ended it",
    AnsweredInTerminal: "the terminal had answered",
    HandedBack: "it had been handed back to the terminal",
}
_BINDINGS = {
    "approval_id": "approval",
    "session_id": "session",
    "provider_request_id": "request",
    "preview_hash": "preview hash",
}
_bindings_of = attrgetter(*_BINDINGS)


def faults_in_request(request: Requested) -> Iterator[str]:
    if request.preview_hash != preview_hash(request.preview):
        yield "its preview does not match the preview's hash"
    for reason in request.reasons:
        if reason.tier > request.tier:
            yield f"it is Tier {request.tier} although a stricter rule fired"
            break
    yield from standing.faults_in_request(request)
    if request.inquiry:
        yield from inquiries.faults_in_request(request)


def faults_in_deadline(request: Requested, at_ms: int | None, policy: Policy) -> Iterator[str]:
    if at_ms is None:
        yield "its record has no readable time"
    elif request.deadline.wall_ms > at_ms + policy.approval_timeout_seconds * 1000:
        yield "its deadline is later than approval-timeout allows"


def faults_in_order(approval: Approval, event: ApprovalEvent) -> Iterator[str]:
    """Stated apart from the ledger's table of moves, so that a mistake in that table shows."""
    if approval.ending and type(event) in _ENDED:
        verb = "decided" if isinstance(event, Decided) else "ended again"
        yield f"it was {verb} after {_ENDED[type(approval.ending)]}"
    elif type(event) is Ran:
        stood = approval.superseded or approval.ending
        if "allow" not in (getattr(stood, "decision", None), getattr(stood, "answer", None)):
            yield "it ran although no allow stood"
        elif approval.ran:
            yield "it ran twice"
    elif type(event) is Delivered:
        if approval.ending is None:
            yield "the agent got an answer before one was recorded"
        elif approval.superseded or type(approval.ending) is AnsweredInTerminal:
            yield "the agent got Pagr's answer after the terminal had answered"
        elif type(approval.delivery) is Delivered:
            yield "its answer was delivered twice"


def faults_in_decision(decided: Decided, request: Requested) -> Iterator[str]:
    """What is wrong whenever it was made."""
    chosen = decided.option or decided.decision
    for option in request.options:
        if option.id == chosen and option.decision == decided.decision:
            break
    else:
        yield "its decision was not one of its options"
    yield from standing.faults_in_decision(decided, request)
    if request.inquiry or decided.selections:
        yield from inquiries.faults_in_decision(decided, request)
    if decided.by == "rule":  # Nobody replied, so there is nothing to echo.
        return
    if decided.by == "smart":
        if request.tier != "A":
            yield f"smart approvals decided a Tier {request.tier} request"
    elif decided.echo is None:
        yield "its decision echoed none of the four bindings"
    elif _bindings_of(decided.echo) != _bindings_of(request):
        for field, name in _BINDINGS.items():
            if getattr(decided.echo, field) != getattr(request, field):
                yield f"its decision echoed the wrong {name}"


def faults_in_circumstances(
    decided: Decided,
    request: Requested,
    at_ms: int | None,
    policy: Policy,
    projects: Container[str],
) -> Iterator[str]:
    """What is wrong given the time, the policy and the projects when it was made."""
    if at_ms is None:
        yield "its decision has no readable time"
    elif at_ms >= request.deadline.wall_ms:
        yield "it was decided after its deadline"
    if decided.by == "smart" and not policy.smart_approvals_tier_a:
        yield "smart approvals decided it while they were off"
    if decided.decision != "allow":
        return
    if request.tier == "C" and decided.by != "step_up" and not policy.high_risk_by_text:
        yield "Tier C was allowed without re-authentication while high-risk-by-text was off"
    if request.project_id not in projects:
        yield "it was allowed in a project that was not registered"

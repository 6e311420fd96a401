"""The life of one approval: which event may follow which, and how it is reported."""

from typing import Literal

from msgspec.structs import replace

from events.base import DecidedBy, Outcome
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
    Superseded,
    TerminalAnswer,
    Unconfirmed,
    tag_of,
)

# Settled: Pagr has an answer that the agent has yet to take.
Phase = Literal["pending", "settled", "closed"]

# Each legal move, and the field of `Approval` that remembers it.
_MOVES: dict[Phase, dict[type[ApprovalEvent], str]] = {
    "pending": dict.fromkeys(
        (Decided, Expired, Abandoned, AnsweredInTerminal, HandedBack), "ending"
    ),
    # No ending is listed from here on: that is "single use".
    "settled": {
        Delivered: "delivery",
        Unconfirmed: "delivery",
        Superseded: "superseded",
        Ran: "ran",
    },
    "closed": {Superseded: "superseded", Ran: "ran"},
}
_TERMINAL_OUTCOMES: dict[TerminalAnswer, Outcome] = {
    "allow": "allowed",
    "deny": "denied",
    "unknown": "canceled",
}
_NOBODY_TO_DENY = ("waiter_lost", "run_ended", "asker_left", "refused_with_another")


class IllegalMove(Exception):
    pass


def phase_of(approval: Approval) -> Phase:
    if approval.ending is None:
        return "pending"
    is_over = approval.delivery or approval.superseded or is_left_to_terminal(approval)
    return "closed" if is_over else "settled"


def is_left_to_terminal(approval: Approval) -> bool:
    """Silence chooses nothing for a question or a plan, so its dialog stays."""
    request, ending = approval.request, type(approval.ending)
    if ending is Expired or ending is Abandoned:
        return request.inquiry is not None and request.dialog != "none"
    return ending is AnsweredInTerminal or ending is HandedBack


def advance(approval: Approval, event: ApprovalEvent) -> Approval:
    phase = phase_of(approval)
    field = _MOVES[phase].get(type(event))
    if field is None:
        raise IllegalMove(f"{tag_of(event)} for {event.approval_id}, which is {phase}")
    return replace(approval, **{field: event})


def outcome_of(approval: Approval) -> tuple[Outcome, DecidedBy] | None:
    """None while it is pending."""
    match approval.superseded or approval.ending:
        case Decided() as decided:
            return ("allowed" if decided.decision == "allow" else "denied"), decided.by
        case Superseded(answer=answer) | AnsweredInTerminal(answer=answer):
            return _TERMINAL_OUTCOMES[answer], "terminal"
        case HandedBack(disowned=disowned):
            return "canceled", ("fault" if disowned else "terminal")
        case Expired():
            return "timed_out", "timeout"
        case Abandoned(fault=fault):
            is_denied = fault not in _NOBODY_TO_DENY and approval.request.inquiry is None
            return ("denied" if is_denied else "canceled"), "fault"
    return None


def cause_of(approval: Approval) -> str | None:
    """Why it ended before its deadline, with no answer from anyone or none that counted."""
    match approval.superseded or approval.ending:
        case Decided() if isinstance(approval.delivery, Unconfirmed):
            return approval.delivery.fault
        case Abandoned(fault=fault):
            return fault
        case HandedBack(disowned=disowned):
            return "disowned" if disowned else "handed_back"
    return None


def awaits_receipt(approval: Approval) -> bool:
    outcome = outcome_of(approval)
    is_allowed = outcome is not None and outcome[0] == "allowed"
    return is_allowed and approval.ran is None and approval.request.inquiry is None

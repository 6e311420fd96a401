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


class IllegalMove(Exception):
    pass


def phase_of(approval: Approval) -> Phase:
    if approval.ending is None:
        return "pending"
    left_to_terminal = isinstance(approval.ending, AnsweredInTerminal | HandedBack)
    return "closed" if left_to_terminal or approval.delivery or approval.superseded else "settled"


def advance(approval: Approval, event: ApprovalEvent) -> Approval:
    phase = phase_of(approval)
    field = _MOVES[phase].get(type(event))
    if field is None:
        raise IllegalMove(f"{tag_of(event)} for {event.approval_id}, which is {phase}")
    return replace(approval, **{field: event})


def outcome_of(approval: Approval) -> tuple[Outcome, DecidedBy] | None:
    """None while it is pending."""
    match approval.superseded or approval.ending:
        case Superseded(answer=answer) | AnsweredInTerminal(answer=answer):
            return _TERMINAL_OUTCOMES[answer], "terminal"
        case HandedBack():
            return "canceled", "terminal"
        case Decided(decision=decision, by=by):
            return ("allowed" if decision == "allow" else "denied"), by
        case Expired():
            return "timed_out", "timeout"
        case Abandoned(fault=fault):
            return ("canceled" if fault in ("waiter_lost", "run_ended") else "denied"), "fault"
    return None


def awaits_receipt(approval: Approval) -> bool:
    outcome = outcome_of(approval)
    return outcome is not None and outcome[0] == "allowed" and approval.ran is None

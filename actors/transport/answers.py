"""What an agent is told. The model reads these words, so a deny says who, if anyone, refused."""

from events.base import Decision, Value
from events.stored import Abandoned, Decided, Ending, Expired, Fault

_FAULTS: dict[Fault, str] = {
    "shutdown": "Pagr was stopped before anyone answered",
    "project_removed": "the project was removed from Pagr before anyone answered",
    "waiter_lost": "Pagr restarted and lost track of this request",
    "torn_log": "Pagr restarted after an interrupted write to its log",
    "overloaded": "too many requests are already waiting for an answer",
    "run_ended": "the run ended before anyone answered",
    "too_large": "the request is too large for Pagr to check",
}


class Answer(Value, frozen=True):
    decision: Decision
    message: str = ""


def fault_answer(cause: str) -> Answer:
    return Answer("deny", f"Not approved: {cause}. Nobody refused it.")


def answer_for(ending: Ending) -> Answer | None:
    """None when the answer is the terminal's to give."""
    match ending:
        case Decided(decision="allow"):
            return Answer("allow")
        case Decided(message=message):
            reason = f" They said: {message}" if message else ""
            return Answer("deny", f"The user denied this through Pagr.{reason}")
        case Expired():
            return fault_answer("nobody answered before the request timed out")
        case Abandoned(fault=fault):
            return fault_answer(_FAULTS[fault])
    return None

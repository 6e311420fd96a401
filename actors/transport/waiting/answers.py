"""What an agent is told. The model reads these words, so a deny says who, if anyone, refused."""

from events.base import Decision, Value
from events.inquiries import Plan, Selections
from events.lifecycle import is_left_to_terminal
from events.stored import Abandoned, Approval, Decided, Ending, Expired, Fault

_FAULTS: dict[Fault, str] = {
    "shutdown": "Pagr was stopped before anyone answered",
    "project_removed": "the project was removed from Pagr before anyone answered",
    "waiter_lost": "Pagr restarted and lost track of this request",
    "torn_log": "Pagr restarted after an interrupted write to its log",
    "overloaded": "too many requests are already waiting for an answer",
    "run_ended": "the run ended before anyone answered",
    "asker_left": "what asked had stopped waiting",
    "refused_with_another": "the agent dropped it when another request was refused",
    "too_large": "the request is too large for Pagr to check",
}


class Answer(Value, frozen=True):
    decision: Decision
    message: str = ""
    option: str | None = None  # The id of the one chosen, if it is no plain allow or deny.
    selections: Selections = ()  # One for each question.


NOBODY_ANSWERED = Answer(
    "deny",
    "Nobody answered, so nothing was chosen or approved. Go on only with what needs no answer."
    " Otherwise stop, and ask in your closing message, which the user reads and can reply to.",
)


def fault_answer(cause: str) -> Answer:
    return Answer("deny", f"Not approved: {cause}. Nobody refused it.")


def answer_to(approval: Approval) -> Answer | None:
    """None while it waits, and when the answer is the terminal's to give."""
    ending, inquiry = approval.ending, approval.request.inquiry
    if ending is None or is_left_to_terminal(approval):
        return None
    if inquiry and not isinstance(ending, Decided):
        return NOBODY_ANSWERED
    if isinstance(inquiry, Plan) and isinstance(ending, Decided) and ending.decision == "deny":
        words = f" They said: {ending.message}" if ending.message else ""
        return Answer("deny", f"The user sent this plan back through Pagr.{words}")
    return answer_for(ending)


def answer_for(ending: Ending) -> Answer | None:
    """None when the answer is the terminal's to give."""
    match ending:
        case Decided(decision="allow"):
            return Answer("allow", option=ending.option, selections=ending.selections)
        case Decided(by="rule", rules=rules):
            reason = next((f" Their reason: {rule.reason}" for rule in rules if rule.reason), "")
            named = ", ".join(f"`{rule.pattern}`" for rule in rules)
            return Answer("deny", f"The user's rule in Pagr denies this: {named}.{reason}")
        case Decided(message=message):
            reason = f" They said: {message}" if message else ""
            return Answer("deny", f"The user denied this through Pagr.{reason}", ending.option)
        case Expired():
            return fault_answer("nobody answered before the request timed out")
        case Abandoned(fault=fault):
            return fault_answer(_FAULTS[fault])
    return None

"""Reading what a form says besides its button: a question's selections, or words with a deny."""

from collections.abc import Mapping
from typing import NamedTuple

from events.errors import BadUsage
from events.inquiries import MAX_ANSWER_LENGTH, Question, Questions, Selection, Selections, fits
from pagr.gateway.conversation.model import Request

MAX_MESSAGE_LENGTH = 500  # What an answer can carry on the wire.
_OF_APPROVALS = ("reason", "allow", "Deny")


class Reply(NamedTuple):
    selections: Selections = ()
    message: str | None = None


NO_WORDS = Reply()


def read_reply(request: Request, form: Mapping[str, str]) -> Reply:
    """Raises rather than drop or cut anything that the person entered."""
    if request.withheld:
        raise BadUsage(f"This {request.kind} cannot be answered here.", "Nothing was sent.")
    if not request.questions:
        noun, yes, no = ("note", "approve", "Send back") if request.plan else _OF_APPROVALS
        message = _words(form.get("message", ""), MAX_MESSAGE_LENGTH, f"Your {noun}")
        if message and request.decision_of(form.get("decision", "")) == "allow":
            hint = f"Clear it to {yes}, or choose {no}."
            raise BadUsage(f"A {noun} goes to the agent only with {no}.", hint)
        return Reply(message=message or None)
    count = len(request.questions)
    return Reply(
        tuple(
            _selection(question, form, f"q{at}", f"question {at + 1}" if count > 1 else "it")
            for at, question in enumerate(request.questions)
        )
    )


def _selection(question: Question, form: Mapping[str, str], field: str, name: str) -> Selection:
    words = _words(form.get(f"{field}-words", ""), MAX_ANSWER_LENGTH, f"Your answer to {name}")
    places = range(len(question.choices))
    chosen = tuple(at for at in places if f"{field}-{at}" in form or form.get(field) == str(at))
    if words and chosen:
        hint = "Keep one of them, and send again."
        raise BadUsage(f"You gave {name} both a choice and your own words.", hint)
    if not (words or chosen):
        raise BadUsage(f"You have not answered {name}.", "Do that, and send again.")
    selection = Selection(chosen, words)
    if not fits((selection,), Questions((question,))):
        raise BadUsage(f"Your answer is not one that {name} takes.", "Choose again.")
    return selection


def _words(typed: str, most: int, name: str) -> str:
    words = typed.replace("\r\n", "\n").strip()
    if len(words) > most:
        raise BadUsage(f"{name} is over {most:,} characters.", "Shorten it, and send again.")
    return words

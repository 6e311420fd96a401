"""An agent's questions and plans. They travel like approvals, but silence chooses nothing."""

from typing import Annotated, Literal

from msgspec import Meta

from events.base import Value

Kind = Literal["approval", "question", "plan"]
# Why the person is only told that it waits. Nothing can be answered unread.
Withheld = Literal["secret", "too_long", "no_consent"]

MAX_QUESTIONS = 4
MAX_CHOICES = 12
MAX_QUESTION_LENGTH = 3000  # With its choices, so that one message holds it.
MAX_PLAN_LENGTH = 24_000
MAX_ANSWER_LENGTH = 2000


class Choice(Value, frozen=True, omit_defaults=True):
    label: str
    description: str = ""


class Question(Value, frozen=True, omit_defaults=True):
    text: str
    choices: tuple[Choice, ...] = ()
    header: str = ""
    takes_several: bool = False
    takes_words: bool = True
    is_secret: bool = False


class _Inquiry(Value, frozen=True, tag_field="kind", omit_defaults=True, kw_only=True):
    withheld: Withheld | None = None  # Then it holds none of the agent's words.


class Questions(_Inquiry, frozen=True, tag="question"):
    questions: tuple[Question, ...] = ()


class Plan(_Inquiry, frozen=True, tag="plan"):
    text: str = ""
    mode: str = ""  # Pagr's own words for how the agent will work once it is approved.


Inquiry = Questions | Plan


class Selection(Value, frozen=True, omit_defaults=True, forbid_unknown_fields=True):
    """The answer to one question: choices by their place, or the person's own words."""

    chosen: Annotated[tuple[int, ...], Meta(max_length=MAX_CHOICES)] = ()
    words: Annotated[str, Meta(max_length=MAX_ANSWER_LENGTH)] = ""


Selections = Annotated[tuple[Selection, ...], Meta(max_length=MAX_QUESTIONS)]


def kind_of(inquiry: Inquiry | None) -> Kind:
    return "approval" if inquiry is None else "plan" if isinstance(inquiry, Plan) else "question"


def without_words(inquiry: Inquiry, why: Withheld) -> Inquiry:
    return type(inquiry)(withheld=inquiry.withheld or why)


def fits(selections: Selections, inquiry: Inquiry | None) -> bool:
    """Each question has one answer of a form that it takes, and nothing else has any."""
    if inquiry and inquiry.withheld:
        return False
    questions = inquiry.questions if isinstance(inquiry, Questions) else ()
    return len(selections) == len(questions) and all(map(_answers, selections, questions))


def _answers(selection: Selection, question: Question) -> bool:
    chosen = selection.chosen
    if selection.words.strip():
        return question.takes_words and not chosen
    is_listed = all(0 <= at < len(question.choices) for at in chosen)
    most = len(question.choices) if question.takes_several else 1
    return is_listed and 0 < len(set(chosen)) == len(chosen) <= most


def spelled(selection: Selection, question: Question) -> list[str]:
    """The labels that were chosen, or the words."""
    return [question.choices[at].label for at in selection.chosen] or [selection.words]

"""Making a question or a plan fit to be stored and sent. No rule looks at one."""

from msgspec.structs import replace

from events.actions import Place
from events.edits import TrackedText
from events.inquiries import (
    MAX_CHOICES,
    MAX_PLAN_LENGTH,
    MAX_QUESTION_LENGTH,
    MAX_QUESTIONS,
    Choice,
    Inquiry,
    Plan,
    Question,
    Questions,
    without_words,
)
from events.redaction import WINDOW, Redactor
from events.text import visible
from events.verdict import Hints, Reason, Verdict

# Tier B, as whatever is texted with no warning is. The preview holds none of the agent's words.
_QUESTION = Reason("inquiry.question", "B", "puts a question to you")
_PLAN = Reason("inquiry.plan", "B", "asks you to approve a plan")


def verdict_for(inquiry: Inquiry) -> Verdict:
    if isinstance(inquiry, Plan):
        return Verdict("B", "other", Hints(), (_PLAN,), "is waiting on a plan")
    return Verdict("B", "other", Hints(), (_QUESTION,), "is waiting on a question")


def masked(inquiry: Inquiry, place: Place) -> Inquiry:
    """It is never cut: a part that was left out could be the part that matters."""
    if isinstance(inquiry, Questions) and any(one.is_secret for one in inquiry.questions):
        return without_words(inquiry, "secret")
    if not _can_be_shown(inquiry):
        return without_words(inquiry, "too_long")
    redactor = Redactor(place.root, place.other_roots, place.home)
    shown: Inquiry
    if isinstance(inquiry, Plan):
        shown = replace(inquiry, text=_concealed(inquiry.text, redactor))
    else:
        shown = Questions(tuple(_question(one, redactor) for one in inquiry.questions))
    return shown if _can_be_shown(shown) else without_words(inquiry, "too_long")


def _can_be_shown(inquiry: Inquiry) -> bool:
    if isinstance(inquiry, Plan):
        text = inquiry.text
        return 0 < len(text) <= MAX_PLAN_LENGTH and max(map(len, text.split("\n"))) < WINDOW
    return 0 < len(inquiry.questions) <= MAX_QUESTIONS and all(
        len(one.choices) <= MAX_CHOICES and _length_of(one) <= MAX_QUESTION_LENGTH
        for one in inquiry.questions
    )


def _length_of(question: Question) -> int:
    choices = sum(len(one.label) + len(one.description) for one in question.choices)
    return len(question.header) + len(question.text) + choices


def _question(question: Question, redactor: Redactor) -> Question:
    def line(text: str) -> str:  # A line break in a label could pass for another choice.
        return " ".join(_concealed(text, redactor).split())

    return replace(
        question,
        text=_concealed(question.text, redactor),
        header=line(question.header),
        choices=tuple(Choice(line(one.label), line(one.description)) for one in question.choices),
    )


def _concealed(text: str, redactor: Redactor) -> str:
    pieces = []
    while text:
        end = _window_end(text)
        tracked, text = TrackedText(text[:end]), text[end:]
        redactor.conceal(tracked)
        pieces.append(visible(tracked.text))
    return "".join(pieces)


def _window_end(text: str) -> int:
    """At a paragraph if it can be, and before a private key, whose later lines give no clue."""
    if len(text) <= WINDOW:
        return len(text)
    end = text.rfind("\n\n", 0, WINDOW) + 1 or text.rfind("\n", 0, WINDOW) + 1
    key = text.rfind("-----BEGIN ", 0, end)
    if key > text.rfind("-----END ", 0, end):
        return text.rfind("\n", 0, key) + 1 or end
    return end

"""How `pagr replay` shows a question or a plan, and its answer."""

from collections.abc import Iterator

from events.inquiries import Inquiry, Plan, Question, Questions, Selection, Withheld
from events.stored import Decided
from pagr.audit.story import Story

_WITHHELD: dict[Withheld, str] = {
    "secret": "the agent marked it as secret",
    "too_long": "it could not be shown whole",
    "no_consent": "there was no consent to send it",
}


def gist(story: Story) -> str:
    match story.request.inquiry:
        case Plan(text=text) if text.strip():
            return "plan: " + text.strip().partition("\n")[0]
        case Questions(questions=questions) if questions:
            return "question: " + " · ".join(question.text for question in questions)
    return story.request.preview


def asked_lines(inquiry: Inquiry) -> Iterator[str]:
    """The agent's words go behind a bar, so that they cannot pass for a line of the story."""
    if inquiry.withheld:
        yield f"its words were not recorded: {_WITHHELD[inquiry.withheld]}"
    elif isinstance(inquiry, Plan):
        yield "to approve this plan"
        yield from (f"│ {line}" for line in inquiry.text.split("\n"))
        if inquiry.mode:
            yield f"once approved: {inquiry.mode}"
    else:
        for number, question in enumerate(inquiry.questions, 1):
            yield f"question {number}{', several choices allowed' * question.takes_several}"
            text = f"{question.header}: {question.text}" if question.header else question.text
            yield from (f"│ {line}" for line in text.split("\n"))
            for choice in question.choices:
                yield f"│ - {choice.label}{choice.description and f': {choice.description}'}"


def answers(story: Story) -> list[list[str]] | None:
    """For each question, the labels chosen or the words. None unless Pagr's answer stood."""
    inquiry, stood = story.request.inquiry, story.approval.superseded or story.approval.ending
    if not (isinstance(inquiry, Questions) and isinstance(stood, Decided)):
        return None
    return list(map(_spelled, stood.selections, inquiry.questions))


def answer_lines(story: Story) -> Iterator[str]:
    for number, answer in enumerate(answers(story) or (), 1):
        yield f"{number}: {', '.join(answer)}"


def _spelled(selection: Selection, question: Question) -> list[str]:
    """A forged log may name a choice that is not there, and must still be told."""
    labels = dict(enumerate(choice.label for choice in question.choices))
    return [labels.get(at, f"(no choice {at})") for at in selection.chosen] or [selection.words]

"""Whether a question or a plan was answered as it may be. No code is shared with `decide`."""

from collections.abc import Iterator

from events.inquiries import Plan, Question, Questions, Selection
from events.stored import Decided, Requested


def faults_in_request(request: Requested) -> Iterator[str]:
    inquiry = request.inquiry
    if inquiry is None:
        return
    if request.offers.allow or request.offers.deny or request.asked_by:
        yield "a rule was offered for, or applied to, a question or a plan"
    if inquiry.withheld and (inquiry.text if isinstance(inquiry, Plan) else inquiry.questions):
        yield "it was withheld, but its words were recorded"


def faults_in_decision(decided: Decided, request: Requested) -> Iterator[str]:
    inquiry = request.inquiry
    if inquiry and decided.by in ("rule", "smart"):
        yield "a rule or smart approvals answered a question or a plan"
    if inquiry and inquiry.withheld:
        yield "it was decided although it was withheld"
    elif not isinstance(inquiry, Questions):
        if decided.selections:
            yield "its decision has selections although it is no question"
    elif len(decided.selections) != len(inquiry.questions):
        yield "its decision does not have one answer for each question"
    else:
        answers = zip(decided.selections, inquiry.questions, strict=True)
        for number, (selection, question) in enumerate(answers, 1):
            if fault := _fault_in(selection, question):
                yield f"the answer to question {number} {fault}"


def _fault_in(selection: Selection, question: Question) -> str | None:
    chosen, has_words = selection.chosen, bool(selection.words.strip())
    if has_words and chosen:
        return "is both a choice and words"
    if has_words:
        return None if question.takes_words else "is in words, which it does not take"
    if not chosen:
        return "is empty"
    if not set(chosen) <= set(range(len(question.choices))):
        return "is not among its choices"
    if len(set(chosen)) < len(chosen):
        return "repeats a choice"
    return "is several choices" if len(chosen) > 1 and not question.takes_several else None

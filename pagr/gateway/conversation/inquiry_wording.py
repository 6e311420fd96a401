"""What Pagr says about an agent's questions and plans. The agent's words are always set as code."""

from collections.abc import Sequence
from typing import NamedTuple

from events.inquiries import MAX_ANSWER_LENGTH, Plan, Selection, spelled
from events.text import one_line, visible
from pagr.gateway.conversation.choices import Misfit, letter
from pagr.gateway.conversation.endings import fate
from pagr.gateway.conversation.model import Request, Span, Text
from pagr.gateway.conversation.naming import facts_line, heading, listing
from pagr.gateway.conversation.rule_wording import NOTHING_DONE

_MARKS = {"question": "❓ ", "plan": "📝 "}
_ALLOW_SMS = "`pagr settings set sms-starts-agents on` allows it."


class Means(NamedTuple):
    """What a person can answer with in one chat."""

    typing: bool = True
    own_words: bool = True
    buttons: int = 0


def _nothing_done(why: str) -> Text:
    return (Span(f"{NOTHING_DONE} {why}"),)


FEEDBACK_DROPPED = (
    Span(
        "The agent is not given words that come by SMS, which can be forged, so the plan goes back"
        f" without them. {_ALLOW_SMS}"
    ),
)
HOW_TO_SEND_BACK = (Span('To send a plan back, begin with no: "no, add tests first".\n'),)
TOO_LONG = _nothing_done(f"An answer can be {MAX_ANSWER_LENGTH:,} characters at most.")
UNCLEAR = _nothing_done(
    "To answer a question, send a choice's letter. Words of your own must follow its number.\n"
)


def prompt(request: Request, place: int, means: Means) -> Text:
    """`place` says which of its questions."""
    if request.withheld:
        return _framed(request, place, _way_to_it(request, means.typing))
    if request.plan:
        how = 'Reply yes to approve it, or "no, …" to send it back with your words.'
        if not (means.typing and means.own_words):
            how = f"{'Reply yes or no' if means.typing else 'Tap Approve or Send back'}."
        return _framed(request, place, f"{_what_follows(request.plan)}{how}")
    return _framed(request, place, _how_to_answer(request, place, means))


def ended(request: Request, place: int) -> Text:
    is_known = place < min(len(request.selections), len(request.questions))
    given = _given(request, place, request.selections[place]) if is_known else ()
    return *_framed(request, place, fate(request)), *given


def noted(request: Request, place: int, selection: Selection) -> Text:
    """An earlier question's message. It stays true however the request ends."""
    last_line = "Noted. The agent gets the answers only once all are given."
    return *_framed(request, place, last_line), *_given(request, place, selection)


def button_label(place: int, label: str) -> str:
    """With its letter, so that no choice can pass for Pagr's own Approve."""
    return f"{letter(place)}) {one_line(label, 36)}"


def _framed(request: Request, place: int, last_line: str) -> Text:
    if request.withheld:
        body: Text = (Span(f" is waiting on a {request.kind}."),)
    elif request.plan:
        body = Span("\nProposes this plan: "), _words(request.plan.text)
    else:
        body = _question(request, place)
    opening = Span(_MARKS[request.kind]), Span(heading(request), "bold")
    return *opening, *body, Span(f"\n{facts_line(request)}\n{last_line}")


def _question(request: Request, place: int) -> Text:
    question, count = request.questions[place], len(request.questions)
    spans = [Span(f"\nAsks ({place + 1} of {count})" if count > 1 else "\nAsks")]
    if question.header:
        spans += Span(" about "), _line(question.header)
    spans += Span(": "), _words(question.text)
    for at, choice in enumerate(question.choices):
        spans += Span(f"\n{letter(at)}) "), _line(choice.label)
        if choice.description:
            spans += Span(" – "), _line(choice.description)
    return tuple(spans)


def _given(request: Request, place: int, selection: Selection) -> Text:
    question = request.questions[place]
    if any(not 0 <= at < len(question.choices) for at in selection.chosen):
        return ()
    return Span("\nThe answer: "), _line(", ".join(spelled(selection, question)), 200)


def _words(text: str) -> Span:
    return Span(visible(text).strip() or " ", "code")


def _line(text: str, width: int | None = None) -> Span:
    return Span(one_line(text, width) or " ", "code")


def _what_follows(plan: Plan) -> str:
    return f"Once it is approved, {one_line(plan.mode, 300).rstrip('.')}.\n" if plan.mode else ""


def _how_to_answer(request: Request, place: int, means: Means) -> str:
    question, ways = request.questions[place], []
    if question.choices and means.typing:
        several = ', or several, as in "a b"' * question.takes_several
        ways.append(f"{'Tap one, or reply' if means.buttons else 'Reply'} with a letter{several}.")
    elif question.choices and means.buttons:
        ways.append("Tap one.")
    if question.takes_words and means.typing and means.own_words:
        ways.append(f'For words of your own, send "{request.code} your answer".')
    elif not means.typing and (question.takes_several or len(question.choices) > means.buttons):
        ways.append("The dashboard takes any other answer.")
    return " ".join(ways) or "It cannot be answered here, but the dashboard takes an answer."


def _way_to_it(request: Request, can_type: bool) -> str:
    terminal = request.prompt.dialog_open
    if request.withheld == "no_consent":
        away = 'Send "away"' if can_type else "Run `pagr away`"
        return f"{away} to have it texted here{', or answer it in the terminal' * terminal}."
    why = "It is marked secret" if request.withheld == "secret" else "Pagr cannot show all of it"
    return f"{why}, so it stays on its machine.{' Answer it in the terminal.' * terminal}"


def takes_no_answer(request: Request) -> Text:
    way = _way_to_it(request, can_type=True)
    return _nothing_done(f"#{request.code} cannot be answered here unread. {way}")


def takes_no_verdict(request: Request) -> Text:
    return _nothing_done(
        f"#{request.code} is a question, which is not approved or denied."
        f' Send its number and then your answer, as in "{_example(request)}".'
    )


def which_question(waiting: Sequence[Request], meant: Request) -> Text:
    verdicts = [request.code for request in waiting if request.kind != "question"]
    other = (
        f' For a request, send "approve {verdicts[0]}" or "deny {verdicts[0]}".' if verdicts else ""
    )
    text = (
        "Which one? That could mean more than one thing."
        f' For a question, send its number and a letter, as in "#{_example(meant)}".{other}'
    )
    return Span(text), *listing(waiting)


def _example(request: Request) -> str:
    has_choices = all(question.choices for question in request.questions)
    return f"{request.code} {'a' if has_choices else 'your answer'}"


def misfit(request: Request, place: int, why: Misfit | None) -> Text:
    last = letter(len(request.questions[place].choices) - 1)
    if why == "ambiguous":
        return _nothing_done(
            f'That fits two choices of #{request.code}. Send a letter and a bracket: "{last})".'
        )
    how_many = "only one of its choices" if why == "several" else "its choices"
    return _nothing_done(f"#{request.code} takes {how_many}, which run from a to {last}.")


def no_words_by_sms(request: Request) -> Text:
    return _nothing_done(
        f"#{request.code} takes no words of your own by SMS, which can be forged. {_ALLOW_SMS}"
    )


def answered_before(request: Request) -> Text:
    return _nothing_done(f"That question of #{request.code} has its answer already.")


def on_its_way(request: Request) -> Text:
    return _nothing_done(f"You already answered #{request.code}, and that answer is on its way.")


def too_early(request: Request, place: int) -> Text:
    which = f"question {place + 1} of #{request.code}" if place else f"#{request.code}"
    return _nothing_done(f"That came too soon to be for {which}. Answer it once you have read it.")


def may_be_repeat(request: Request, place: int) -> Text:
    return _nothing_done(
        f"That looks like your last answer again, or a correction. If it is for question"
        f" {place + 1} of #{request.code}, send it once more in a few seconds."
    )

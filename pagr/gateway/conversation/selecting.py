"""From a reply or a press that is for one question to its answer. The last one sends them all."""

from events.inquiries import MAX_ANSWER_LENGTH, Question, Selection
from events.options import ANSWER
from events.redaction import redact_words
from events.text import utf16_length
from pagr.gateway.conversation import inquiry_wording, wording
from pagr.gateway.conversation.binding import LINGER_MS, came_before, may_be_unread
from pagr.gateway.conversation.choices import Misfit, read_choices
from pagr.gateway.conversation.effects import AskNextQuestion, MarkReplied, SendAnswer
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.model import Request, Shown, Text
from pagr.gateway.conversation.obstacles import obstacle_to


def typed(chat: Exchange, item: Shown, text: str, is_quoted: bool = False) -> None:
    chat.drop_which_one()
    request, place = item.request, len(item.earlier)
    if _is_closed(chat, request):
        return
    selection = _read(text, request.questions[place])
    if not came_before(item, chat.inbound) or (not is_quoted and _is_tied(chat, item)):
        _refuse(chat, request, inquiry_wording.too_early(request, place))
    elif not is_quoted and _may_be_repeat(chat, item, text):
        _refuse(chat, request, inquiry_wording.may_be_repeat(request, place))
    elif not isinstance(selection, Selection):
        _refuse(chat, request, inquiry_wording.misfit(request, place, selection))
    elif selection.words and text == chat.inbound.text and not is_quoted:
        # Bare, it fitted only the question before.
        _refuse(chat, request, inquiry_wording.answered_before(request))
    elif selection.words and not chat.may_instruct:
        _refuse(chat, request, inquiry_wording.no_words_by_sms(request))
    elif utf16_length(redact_words(selection.words)) > MAX_ANSWER_LENGTH:
        _refuse(chat, request, inquiry_wording.TOO_LONG)
    else:
        _select(chat, item, selection)


def pressed(chat: Exchange, request: Request, place: int, choice: int) -> None:
    """A button names its question, so a second tap cannot answer the next."""
    if _is_closed(chat, request):
        return
    asked = chat.facts.questions(chat.facts.now_ms)
    item = next((item for item in asked if item.request.id == request.id), None)
    if item and place == len(item.earlier):
        _select(chat, item, Selection((choice,)))
    else:
        _refuse(chat, request, inquiry_wording.answered_before(request))


def _is_closed(chat: Exchange, request: Request) -> bool:
    if not request.is_pending(chat.facts.now_ms):
        chat.do(MarkReplied(request.id))
        _refuse(chat, request, wording.too_late(request))
    elif chat.facts.earlier_answer(request.id):
        _refuse(chat, request, inquiry_wording.on_its_way(request))
    elif request.withheld:
        _refuse(chat, request, inquiry_wording.takes_no_answer(request))
    else:
        return False
    return True


def _read(text: str, question: Question) -> Selection | Misfit | None:
    chosen = read_choices(text, question)
    if chosen is not None:
        return Selection(chosen) if isinstance(chosen, tuple) else chosen
    if not (question.takes_words and text.strip()):
        return None
    # Masked before it is stored. A long one is refused, so its end need not be.
    return Selection(words=redact_words(text.strip()[: 2 * MAX_ANSWER_LENGTH + 1]))


def _is_tied(chat: Exchange, item: Shown) -> bool:
    """It has the date of a further question, so it may be a second answer to the one before."""
    inbound = chat.inbound
    is_same_date = inbound.service_ms == item.service_ms
    return bool(item.earlier) and is_same_date and not inbound.is_numbered_like_refs


def _may_be_repeat(chat: Exchange, item: Shown, text: str) -> bool:
    is_soon = may_be_unread(item, chat.inbound, chat.facts.sender_can_be_forged)
    if item.earlier:
        questions, given = item.request.questions, item.earlier
    elif last := chat.facts.last_answered(chat.facts.now_ms - LINGER_MS):
        questions, given = last.questions, last.selections
    else:
        return False
    if not (is_soon and 0 < len(given) <= len(questions)):
        return False
    again = _read(text, questions[len(given) - 1])
    if not isinstance(again, Selection):
        return False
    is_corrected = item.earlier and again.chosen
    return bool(again == given[-1] or is_corrected or (again.words and given[-1].words))


def _select(chat: Exchange, item: Shown, selection: Selection) -> None:
    facts, request, so_far = chat.facts, item.request, (*item.earlier, selection)
    if len(so_far) < len(request.questions):
        chat.do(AskNextQuestion(request.id, so_far))
    elif obstacle_to(request, ANSWER.id, "text", None, facts.settings, facts.now_ms, so_far):
        _refuse(chat, request, wording.not_offered(request))
    else:
        chat.do(MarkReplied(request.id), SendAnswer(request, ANSWER.id, selections=so_far))
        if not facts.is_online(request.device_id):
            chat.say(wording.offline(request))


def _refuse(chat: Exchange, request: Request, text: Text) -> None:
    chat.say(text, f"late {request.id}")

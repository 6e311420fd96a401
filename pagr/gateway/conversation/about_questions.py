"""The messages that answer an agent's question. What is taken here is never an approval.

A message is for a question if it quotes it, or begins with its number. Otherwise it must be just
letters or labels, and be unable to mean anything else.
"""

import re
from collections.abc import Callable, Sequence
from functools import partial

from events.inquiries import Question
from pagr.gateway.conversation import (
    about_details,
    about_requests,
    about_rules,
    inquiry_wording,
    selecting,
)
from pagr.gateway.conversation.awaiting import Draft, StopOffer, WhichOne
from pagr.gateway.conversation.binding import LINGER_MS, could_be_meant
from pagr.gateway.conversation.choices import read_choices
from pagr.gateway.conversation.effects import Say
from pagr.gateway.conversation.exchange import WHICH_ONE, Exchange
from pagr.gateway.conversation.model import NO_CODE, Request, Shown
from pagr.gateway.conversation.replies import Reply
from pagr.gateway.conversation.run_grammar import opens_with_verb

_OWN_QUESTION_MS = 900_000  # No question of Pagr's own takes a reply for longer.
_NUMBERED = re.compile(
    r"(#)? ?([0-9]{1,6})(?:[:,.)]?\s+|:(?![0-9])|(?=[a-zA-Z]$))(\S.*)", re.DOTALL
)
_VERDICT_AND_NUMBER = re.compile(r"(\D+?)[\s,]*#?[0-9]+[.!]?")
_ByCode = Callable[[int | None], Sequence[Shown]]  # Those with that number, or else all.
_ASIDES = ("status", "help", "away", "back")


def take(chat: Exchange, reply: Reply) -> bool:
    """False if the message is not for a question."""
    facts, inbound = chat.facts, chat.inbound
    if inbound.consent == "out" or facts.subject_of(inbound.reply_to):
        return False
    if request := facts.answered_question(inbound.reply_to):
        if reply.intent in _ASIDES:
            return False
        chat.drop_which_one()
        chat.say(inquiry_wording.answered_before(request), f"late {request.id}")
        return True
    since_ms = min(facts.codes_since_ms, inbound.service_ms - LINGER_MS)
    # There may be very many requests, so only a message that names none reads them all.
    if inbound.reply_to is not None:
        for item in facts.shown(since_ms, inbound.reply_to, NO_CODE):
            if item.ref == inbound.reply_to:
                return item.request.kind == "question" and _quoted(chat, reply, item)
    asked = facts.questions(since_ms)
    shown = partial(facts.shown, since_ms, None)
    return bool(asked) and (_bare(chat, reply, asked, shown) or _numbered(chat, reply, shown))


def _quoted(chat: Exchange, reply: Reply, item: Shown) -> bool:
    text = chat.inbound.text.strip()
    if not _names_a_choice(text, item):
        is_for_another = reply.intent in ("allow", "deny") and reply.code not in (
            None,
            item.request.code,
        )
        if reply.intent in _ASIDES or is_for_another or about_details.is_asking(text):
            return False
        numbered = _NUMBERED.fullmatch(text)
        if numbered and int(numbered[2]) == item.request.code:
            # Quoted, "3 days" may be the whole answer to #3.
            text = numbered[3] if numbered[1] or _names_a_choice(numbered[3], item) else text
        elif numbered and numbered[1]:
            return False
    selecting.typed(chat, item, text, is_quoted=True)
    return True


def _numbered(chat: Exchange, reply: Reply, shown: _ByCode) -> bool:
    text = chat.inbound.text.strip()
    if numbered := _NUMBERED.fullmatch(text):
        code = int(numbered[2])
        item, words = _holder(code, shown(code)), numbered[3]
    elif reply.code is not None and (verdict := _VERDICT_AND_NUMBER.fullmatch(text)):
        item, words = _holder(reply.code, shown(reply.code)), verdict[1]
        if not (item and _names_a_choice(words, item)):  # "yes 12" can only be the label Yes.
            return False
    else:
        return False
    if item is None or item.request.kind != "question":
        return False
    if numbered and not numbered[1] and isinstance(chat.state, Draft) and _has_asked_of_run(chat):
        # "3 tests fail, mend them" may be the task that Pagr asked for.
        if not item.request.is_pending(chat.facts.now_ms):
            return False
        _ask_which(chat, item.request, shown(None))
    else:
        selecting.typed(chat, item, words)
    return True


def _bare(chat: Exchange, reply: Reply, asked: Sequence[Shown], by_code: _ByCode) -> bool:
    inbound, now_ms = chat.inbound, chat.facts.now_ms
    fitting = [item for item in asked if _fits_so_far(inbound.text, item)]
    if reply.intent in _ASIDES or not fitting:
        return False
    shown = by_code(None)
    likely = [item for item in fitting if could_be_meant(item, inbound, now_ms)]
    waiting = [item.request for item in likely if item.request.is_pending(now_ms)]
    numbered = _NUMBERED.fullmatch(inbound.text.strip())
    named = _holder(int(numbered[2]), shown) if numbered else None
    if likely and named and named not in likely and _takes_an_answer(named.request, now_ms):
        _ask_which(chat, named.request, shown)  # "2, 3" is one's labels, or words for #2.
    elif not waiting:
        # It is early or late, unless it can be for something else.
        if reply.intent != "unclear" or _has_another_meaning(chat, reply, fitting[-1], shown):
            return False
        selecting.typed(chat, (likely or fitting)[-1], inbound.text)
    elif len(likely) > 1 or _has_another_meaning(chat, reply, likely[0], shown):
        _ask_which(chat, waiting[0], shown)
    else:
        selecting.typed(chat, likely[0], inbound.text)
    return True


def _takes_an_answer(request: Request, now_ms: int) -> bool:
    return bool(request.questions) and request.is_pending(now_ms)


def _ask_which(chat: Exchange, example: Request, shown: Sequence[Shown]) -> None:
    """It leaves nothing open: the next message must name what it is for."""
    waiting = [item.request for item in shown if item.request.is_pending(chat.facts.now_ms)]
    chat.drop_which_one()
    chat.do(Say(inquiry_wording.which_question(waiting, example), WHICH_ONE, urgent=True))


def _has_asked_of_run(chat: Exchange) -> bool:
    state = chat.state
    if not isinstance(state, Draft | StopOffer):
        return False
    return chat.inbound.service_ms - state.asked_ms <= _OWN_QUESTION_MS


def _has_another_meaning(chat: Exchange, reply: Reply, item: Shown, shown: Sequence[Shown]) -> bool:
    """An agent chooses its labels, so one can read as a verdict, a number or a command."""
    inbound = chat.inbound
    meant = [one for one in shown if could_be_meant(one, inbound, chat.facts.now_ms)]
    others = [other for other in meant if other != item]
    if inbound.reply_to is not None:  # It may be a copy of any prompt that was sent twice.
        return True
    # A number may be a place in Pagr's own list, or among another question's choices.
    has_list = isinstance(chat.state, WhichOne) or any(one.request.questions for one in others)
    if _has_asked_of_run(chat) or (reply.intent == "number" and has_list):
        return True
    if reply.intent in ("allow", "deny") and (others or about_requests.follows_notice(chat, meant)):
        return True
    numbered = _NUMBERED.fullmatch(inbound.text.strip())
    if numbered and _names_a_choice(numbered[3], item):
        return True  # "1 3" is two labels, or one for #1, however long ago that ended.
    code = int(numbered[2]) if numbered else reply.code
    # Ended ones too: the number may be a late answer to a "Which one?" that listed them.
    is_anothers_number = any(one.request.code == code for one in shown if one != item)
    return is_anothers_number or _is_a_command(chat, bool(others))


def _is_a_command(chat: Exchange, others_wait: bool) -> bool:
    trial, text = Exchange(None, chat.facts, chat.inbound), chat.inbound.text
    if about_rules.take(trial) or (others_wait and about_details.take(trial)):
        return True
    projects = (target.project for target in chat.facts.targets()) if opens_with_verb(text) else ()
    names = (name for project in projects for name in (project.display_name, *project.aliases))
    return any(name.casefold() in text.casefold() for name in names)


def _holder(code: int, shown: Sequence[Shown]) -> Shown | None:
    """Numbers are used again, so the newest holder wins."""
    holders = (item for item in shown if item.request.code == code)
    return max(holders, key=lambda item: item.request.seen_ms, default=None)


def _names_a_choice(text: str, item: Shown) -> bool:
    return any(
        _fits(text, question) for question in item.request.questions[len(item.earlier) :][:1]
    )


def _fits_so_far(text: str, item: Shown) -> bool:
    """Also the question before, whose repeated answer must not go on to be read as a verdict."""
    place = len(item.earlier)
    return any(_fits(text, one) for one in item.request.questions[max(place - 1, 0) : place + 1])


def _fits(text: str, question: Question) -> bool:
    return read_choices(text, question) not in (None, "unlisted")

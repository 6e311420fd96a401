"""One verdict on several requests, as in "yes 12 13". Only Tier B is answered so."""

import re

from pagr.gateway.conversation import wording
from pagr.gateway.conversation.awaiting import Draft
from pagr.gateway.conversation.binding import LINGER_MS, Bound, bind
from pagr.gateway.conversation.effects import MarkReplied, SendAnswer
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.obstacles import obstacle_to
from pagr.gateway.conversation.replies import Reply, read_reply

_MAX_LENGTH = 200
_NUMBER = r"#?[1-9][0-9]{0,5}"
_SEVERAL = re.compile(rf"([^0-9#]+)({_NUMBER}(?:(?:,? and | ?[,&] ?| ){_NUMBER})+)[.!]?")


def take(chat: Exchange) -> bool:
    """False if the message is no such verdict."""
    text = " ".join(chat.inbound.text.split())
    named = _SEVERAL.fullmatch(text) if len(text) <= _MAX_LENGTH else None
    if not named or isinstance(chat.state, Draft) or chat.facts.subject_of(chat.inbound.reply_to):
        return False
    verdict = read_reply(f"{named[1]}1")  # As it would be read with one number.
    if verdict not in (Reply("allow", 1), Reply("deny", 1)):
        return False
    codes = dict.fromkeys(map(int, re.findall("[0-9]+", named[2])))
    left = {code: why for code in codes if (why := _answer(chat, verdict._replace(code=code)))}
    if left:
        chat.say(wording.not_all_done(left, len(codes)))
    return True


def _answer(chat: Exchange, reply: Reply) -> str | None:
    """Why it was not done."""
    facts, inbound = chat.facts, chat.inbound
    since_ms = min(facts.codes_since_ms, inbound.service_ms - LINGER_MS)
    named = facts.shown(since_ms, inbound.reply_to, reply.code)
    bound = bind(reply, inbound, named, None, facts.now_ms)
    if not isinstance(bound, Bound):
        return wording.UNMATCHED
    request, earlier = bound.request, facts.earlier_answer(bound.request.id)
    is_open = request.is_pending(facts.now_ms) and not earlier
    if is_open and (request.kind != "approval" or request.prompt.tier != "B"):
        return wording.only_by_itself(request)
    chat.do(MarkReplied(request.id))
    if obstacle := obstacle_to(
        request, bound.decision, "text", earlier, facts.settings, facts.now_ms
    ):
        return wording.hindered(request, obstacle)
    chat.do(SendAnswer(request, bound.decision))
    if not facts.is_online(request.device_id):
        chat.say(wording.offline(request))
    return None

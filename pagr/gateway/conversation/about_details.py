"""`why` and `diff`, which show more about a waiting request and decide nothing."""

import re

from pagr.gateway.conversation import detail_wording
from pagr.gateway.conversation.effects import ShowDetail
from pagr.gateway.conversation.exchange import Exchange

_ASKS = re.compile(
    r"(?:(?P<why>why|explain)|(?:show )?(?:me )?(?:the )?(?:diff|changes?))"
    r"(?: (?:for |of )?#?(?P<code>[0-9]{1,6}))?",
    re.IGNORECASE,
)


def is_asking(text: str) -> re.Match[str] | None:
    return _ASKS.fullmatch(text.strip().strip("/?.! "))


def take(chat: Exchange) -> bool:
    """False if the message asks for neither, or is a reply to a run."""
    facts, inbound = chat.facts, chat.inbound
    asks = is_asking(inbound.text)
    if asks is None or facts.subject_of(inbound.reply_to):
        return False
    shown = facts.shown(facts.now_ms, inbound.reply_to)
    quoted = [item.request for item in shown if item.ref and item.ref == inbound.reply_to]
    waiting = [item.request for item in shown if item.request.is_pending(facts.now_ms)]
    if asks["code"]:
        meant = [request for request in waiting if request.code == int(asks["code"])]
    else:
        meant = [request for request in quoted if request in waiting] if quoted else waiting
    word = "why" if asks["why"] else "diff"
    approvals = [request for request in meant if not request.prompt.inquiry]
    if len(approvals) == 1:
        chat.do(ShowDetail(approvals[0], "claim" if asks["why"] else "diff"))
    elif approvals:
        chat.say(detail_wording.which(word, approvals), word)
    else:
        chat.say(detail_wording.no_more(meant[0]) if meant else detail_wording.NOT_WAITING, word)
    return True

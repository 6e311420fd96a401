"""What a message means while Pagr's offer to stop a run is open.

The offer takes a "yes", and so does a request. If one has come since, that "yes" does neither.
"""

from typing import Literal

from pagr.gateway.conversation.awaiting import StopOffer
from pagr.gateway.conversation.binding import LINGER_MS
from pagr.gateway.conversation.facts import ChatFacts
from pagr.gateway.conversation.model import Inbound
from pagr.gateway.conversation.replies import Reply
from pagr.gateway.conversation.run_dialogue import NEVER_MIND
from pagr.gateway.conversation.run_grammar import bare_name, is_bare_stop

_LIFE_MS = 300_000

Meaning = Literal["accepted", "declined", "lapsed", "either", "for_request", "moot"]


def read_answer(
    offer: StopOffer, inbound: Inbound, reply: Reply, facts: ChatFacts, has_run: bool
) -> Meaning:
    """After "for_request" and "moot" it is read as usual. The first leaves the offer open."""
    if inbound.consent == "out":  # To a carrier, STOP means "text me no more".
        return "moot"
    if reply.intent in ("allow", "deny") and reply.code is not None:
        return "for_request"
    if bare_name(inbound.text).casefold() in NEVER_MIND:
        return "declined"
    shown = facts.shown(offer.asked_ms - LINGER_MS, None)
    is_pending = any(item.request.is_pending(facts.now_ms) for item in shown)
    is_stop = is_bare_stop(inbound.text)
    has_rival = is_pending or any((item.service_ms or 0) >= offer.asked_ms for item in shown)
    has_lapsed = inbound.service_ms - offer.asked_ms > _LIFE_MS or (has_rival and not has_run)
    if (has_lapsed or has_rival) and reply.intent == "deny" and is_stop and not is_pending:
        return "moot"
    if has_lapsed or (facts.aside_ms("notice") or -1) >= offer.asked_ms:  # A yes may be to that.
        return "lapsed"
    if has_rival:
        return "either"
    if inbound.service_ms < offer.asked_ms:  # It was overtaken, and the answer is yet to come.
        return "for_request"
    is_yes = reply.intent == "allow" and not reply.option
    return "accepted" if is_yes or is_stop else "declined"

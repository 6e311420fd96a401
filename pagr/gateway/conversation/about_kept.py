"""The replies that run or discard a kept order. Neither word can be taken for a yes or a no."""

import re

from pagr.gateway.conversation import machine_wording, run_wording
from pagr.gateway.conversation.awaiting import Draft, StopOffer
from pagr.gateway.conversation.effects import DiscardOrder, RetryOrder
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.run_grammar import bare_name

_REPLY = re.compile(r"(retry|discard)(?: #?([0-9]{1,9}))?", re.IGNORECASE)


def take(chat: Exchange) -> bool:
    """False if the message is not one of them."""
    facts, found = chat.facts, _REPLY.fullmatch(bare_name(chat.inbound.text))
    if found is None or facts.subject_of(chat.inbound.reply_to):  # That is said to an agent.
        return False
    kept, number = facts.kept_orders(), found[2]
    if not number and (not kept or isinstance(chat.state, Draft | StopOffer)):
        return False
    chat.drop_run_question()
    meant = [one for one in kept if not number or one.number == int(number)]
    if not meant:
        chat.say(machine_wording.NONE_KEPT)
    elif len(meant) > 1:
        chat.say(machine_wording.which_kept(meant))
    elif chat.is_stale:
        chat.say(run_wording.TOO_OLD)
    elif found[1].casefold() == "discard":
        chat.do(DiscardOrder(meant[0].number))
        chat.say(machine_wording.DISCARDED)
    elif not chat.may_instruct:
        chat.say(run_wording.NOT_BY_SMS)
    else:
        chat.do(RetryOrder(meant[0]))
    return True

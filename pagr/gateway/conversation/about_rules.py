"""The messages that list and remove rules. What is taken here is never an approval."""

import re
from collections.abc import Sequence

from events.wire.reports import ListedRule
from pagr.gateway.conversation import rule_wording
from pagr.gateway.conversation.awaiting import Draft
from pagr.gateway.conversation.effects import ForgetRule
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.model import MachineRules

_UNDO_MS = 600_000

_LIST = re.compile(r"(?:(?:list|show)(?: me)? |what are )?(?:my |the )?rules\??")
_FORGET = re.compile(r"(?:forget(?: rule)?|remove rule) #?([0-9a-f]{4,10})(?: on (.+))?")
_FORGET_WHAT = re.compile(
    r"forget(?: rule)?(?: #?[0-9a-f]{1,3})?|forget (?:all|everything)"
    r"|(?:forget|remove|delete)(?: all)?(?: my| the| that| this)?(?: last)? rules?"
)
_FORGET_PATTERN = re.compile(r"(?:forget(?: rule)?|remove rule) (?:allow |ask |deny )?(.+)")
_UNDO = re.compile(r"undo(?: it| that)?")


def take(chat: Exchange) -> bool:
    """False if the message is not about rules."""
    text = _plain(chat.inbound.text)
    if chat.facts.subject_of(chat.inbound.reply_to):  # It is an instruction to that run.
        return False
    if _LIST.fullmatch(text):
        chat.say(rule_wording.listing(chat.facts.rules()), "rules")
    elif words := _FORGET.fullmatch(text):
        _forget(chat, words[1], words[2])
    elif isinstance(chat.state, Draft):  # "undo" can be a task.
        return False
    elif _FORGET_WHAT.fullmatch(text):
        chat.say(rule_wording.HOW_TO_FORGET)
    elif _UNDO.fullmatch(text):
        _undo(chat)
    elif (words := _FORGET_PATTERN.fullmatch(text)) and (named := _with_pattern(chat, words[1])):
        chat.say(rule_wording.forget_by_id(named), "rules")
    else:
        return False
    return True


def _plain(text: str) -> str:
    return " ".join(text[:200].casefold().split()).strip('/".!“”… ')


def _with_pattern(chat: Exchange, pattern: str) -> list[tuple[MachineRules, ListedRule]]:
    return [
        (machine, rule)
        for machine in chat.facts.rules()
        for rule in machine.listing.rules
        if _plain(rule.pattern) == _plain(pattern)
    ]


def _forget(chat: Exchange, prefix: str, machine_name: str | None) -> None:
    matches = [
        (machine, rule)
        for machine in chat.facts.rules()
        if machine_name in (None, machine.name.casefold())
        for rule in machine.listing.rules
        if rule.rule_id.startswith(prefix)
    ]
    match matches:
        case []:
            chat.say(rule_wording.NO_SUCH_RULE)
        case [(machine, rule)]:
            _remove(chat, machine.device_id, [rule])
        case _:
            chat.say(rule_wording.which_rule(matches), "rules")


def _undo(chat: Exchange) -> None:
    """Receipts are not kept, so one that is quoted may be an older one."""
    last = chat.facts.last_answered(chat.facts.now_ms - _UNDO_MS)
    if not (last and last.rules and last.decided_by != "rule"):
        chat.say(rule_wording.NOTHING_TO_UNDO)
    elif chat.inbound.reply_to is None:
        _remove(chat, last.device_id, last.rules)
    else:
        chat.say(rule_wording.undo_unquoted(last.rules))


def _remove(chat: Exchange, device_id: str, rules: Sequence[ListedRule]) -> None:
    if chat.facts.sender_can_be_forged and any(rule.effect != "allow" for rule in rules):
        chat.say(rule_wording.NOT_BY_SMS)
    elif chat.is_stale:
        chat.say(rule_wording.TOO_OLD)
    else:
        chat.do(*(ForgetRule(device_id, rule.rule_id) for rule in rules))

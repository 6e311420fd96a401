"""Asking a bridge to remove a rule, and hearing how it went."""

from events.errors import Refused
from events.text import one_line
from events.wire import commands as wire
from events.wire.reports import Ack
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.context import Context
from pagr.gateway.conversation import rule_wording
from pagr.gateway.store.rules import RuleRemoval

_LIFE_MS = 120_000  # A rule must not go long after the person has given up on that.
_MOST_REMOVALS = 100
_NOT_REMOVED = "That rule was not removed"
_UNCONFIRMED = "Its machine did not confirm in time that the rule was removed."


def remove_rule(context: Context, device_id: str, rule_id: str, channel: str | None = None) -> str:
    """Call it in a transaction. Raises Refused, or returns a key for `removal_outcome`.

    A `channel` is told how it went.
    """
    rules = context.store.rules
    rule, waiting = rules.find(device_id, rule_id), rules.removals(device_id)
    if rule is None:
        raise Refused("That machine no longer lists that rule.", "List the rules again.")
    if device_id not in context.online:
        hint = f"Try again when it is back, or run `pagr rules remove {rule_id}` there."
        raise Refused(f"{_NOT_REMOVED}: Pagr is offline on its machine.", hint)
    if len(waiting) >= _MOST_REMOVALS:
        hint = "Try again in a minute."
        raise Refused(f"{_NOT_REMOVED}: its machine has too many orders waiting.", hint)
    key = context.entropy.token()
    rules.ask_removal(RuleRemoval(key, device_id, rule, channel, context.now_ms() + _LIFE_MS))
    context.online[device_id].notify()
    return key


async def removal_outcome(context: Context, key: str) -> str | None:
    """Waits for the bridge, so give it a deadline. None means removed; otherwise, why not."""
    await context.devices_changed.until(lambda: not context.store.rules.is_being_removed(key))
    return context.refusals.get(key)


def command_for(context: Context, notary: Notary, removal: RuleRemoval) -> wire.Body | None:
    """None if the removal has lapsed, which ends it."""
    if context.now_ms() >= removal.until_ms:
        _end(context, removal, _UNCONFIRMED)
        return None
    target = wire.RuleRef(removal.rule.rule_id)
    return notary.command(wire.RemoveRule, target, removal.device_id, removal.key)


def acknowledged(context: Context, removal: RuleRemoval, ack: Ack) -> None:
    if ack.status == "completed":
        context.store.rules.drop(removal.device_id, removal.rule.rule_id)
        _end(context, removal, None)
    elif ack.error_code == "replayed":  # A bridge took it and restarted, perhaps halfway.
        _end(context, removal, _UNCONFIRMED)
    else:
        cause = one_line(ack.message or ack.error_code or ack.status, 200).rstrip(".")
        _end(context, removal, f"{_NOT_REMOVED}. Its machine said: {cause}.")


def give_up_on(context: Context, device_id: str) -> None:
    for removal in context.store.rules.removals(device_id):
        _end(context, removal, _UNCONFIRMED)


def _end(context: Context, removal: RuleRemoval, failure: str | None) -> None:
    if not context.store.rules.end_removal(removal.key):
        return
    if failure:
        context.note_refusal(removal.key, failure)
    if removal.channel:
        context.tell(removal.channel, rule_wording.removal(removal.rule, failure))
    context.devices_changed.notify()

"""Offering a kept order once its machine is back, and giving it when the person says so."""

from events.errors import Refused
from pagr.gateway.bridges import continuations, run_orders, underway
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording, run_wording
from pagr.gateway.conversation.effects import CarryOn
from pagr.gateway.conversation.kept import KeptOrder
from pagr.gateway.store.runs import RunOrder

_SETTLED_MS = 5000  # By then a machine has listed its projects and runs.


def has_news(context: Context) -> bool:
    return bool(_lapsed(context) or _to_offer(context))


def follow_up(context: Context) -> None:
    for order in _lapsed(context):
        if isinstance(order, RunOrder):
            run_orders.lapse(context, order)
        else:
            continuations.lapse(context, order)
    for kept in _to_offer(context):
        context.store.kept_orders.mark_offered(kept.number)
        context.give_notice(f"kept {kept.number}", machine_wording.offer(kept), kept.channel)


def retry(context: Context, kept: KeptOrder, channel: str | None) -> str | None:
    """Returns the order's key, if it is about a started run. Raises Refused."""
    wish, key = kept.wish, f"{kept.device_id} {kept.wish.project_id}"
    target = next((one for one in run_orders.all_targets(context) if one.key == key), None)
    if wish.run_id and (run := context.store.runs.find(wish.run_id)):
        return run_orders.order(context, run, "tell", wish.instruction, channel)
    if target is None or wish.run_id:
        cause = "its project or run is no longer known"
        raise Refused(run_wording.not_done(wish.verb, cause), "Discard it.")
    if wish.verb == "start" and wish.agent:
        return run_orders.start(context, target, wish.agent, wish.instruction, channel)
    asked = CarryOn(target, wish.instruction, wish.agent, wish.closing)
    continuations.carry_on(context, asked, channel or kept.channel or "")
    return None


def _lapsed(context: Context) -> list[underway.Order]:
    """Sent down a link that was already dead. A connected machine's end in its own session."""
    return [
        order
        for device in context.store.devices.awaited()
        if device.id not in context.online
        for order in underway.orders_for(context, device.id)
        if context.now_ms() >= order.until_ms
    ]


def _to_offer(context: Context) -> list[KeptOrder]:
    now_ms = context.now_ms()
    return [
        kept
        for kept in context.store.kept_orders.all(now_ms)
        if not kept.is_offered
        and kept.device_id in context.online
        and now_ms - context.link_changed_ms.get(kept.device_id, 0) >= _SETTLED_MS
        and not context.store.presences.of(kept.device_id).outage  # "It is back" comes first.
    ]

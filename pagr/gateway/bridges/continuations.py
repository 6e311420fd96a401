"""Carrying on a terminal session whose turn has ended, and hearing how that went."""

from collections.abc import Callable, Iterator
from functools import partial

import msgspec
from msgspec import UNSET
from msgspec.structs import replace

from events.base import Provider, Value
from events.wire import commands as wire
from events.wire.frames import INQUIRIES
from events.wire.reports import Ack, Session
from pagr.gateway.bridges import run_orders, underway
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording, run_wording
from pagr.gateway.conversation.effects import CarryOn
from pagr.gateway.conversation.kept import Wish
from pagr.gateway.conversation.wording import plain
from pagr.gateway.store.continuations import Underway
from pagr.gateway.store.exchanges import FIRST
from pagr.gateway.store.runs import StoredRun

_TOO_OLD = (
    "no started run matches, and Pagr on that machine is too old to carry on a terminal session"
)


class _Result(Value, frozen=True):
    copy: Session | None = None
    provider: Provider = "agent"


def carry_on(context: Context, asked: CarryOn, channel: str) -> None:
    """Raises Refused."""
    device_id, closing = asked.target.device_id, asked.closing
    sent = [order.wanted for order in context.store.continuations.of(device_id)]
    wish = Wish(
        "tell", asked.target.project.project_id, asked.instruction, asked.agent, None, closing
    )
    run_orders.admit(context, device_id, wish, channel, len(sent))
    wanted = wire.Continuation(
        asked.target.project.project_id,
        asked.instruction,
        run_id=context.entropy.new_id("ses"),
        session_id=closing.session_id if closing else UNSET,
        provider=asked.agent or UNSET,
        ended_at=closing.ended_at if closing else UNSET,
    )
    if any(replace(earlier, run_id=wanted.run_id) == wanted for earlier in sent):
        return  # Sent twice. The first one's outcome answers both.
    until_ms = context.now_ms() + run_orders.LIFE_MS
    context.store.continuations.add(
        Underway(context.entropy.token(), device_id, wanted, channel, until_ms)
    )
    context.online[device_id].notify()


def due(
    context: Context, notary: Notary, device_id: str, understood: tuple[str, ...]
) -> Iterator[tuple[str, wire.Body, Callable[[Ack], None]]]:
    """Those that cannot be sent end here."""
    for order in context.store.continuations.of(device_id):
        if INQUIRIES not in understood:
            _refused(context, order, _TOO_OLD)
        elif context.now_ms() >= order.until_ms:
            lapse(context, order)
        else:
            body = notary.command(wire.ContinueSession, order.wanted, device_id, order.key)
            yield order.key, body, partial(_acknowledged, context, order)


def lapse(context: Context, order: Underway) -> None:
    _end(context, order, underway.keep_unconfirmed(context, order))


def _refused(context: Context, order: Underway, cause: str) -> None:
    kept = underway.settle(context, order, was_done=False)
    _end(context, order, run_wording.not_done("tell", cause) + kept)


def _in_doubt(context: Context, order: Underway) -> None:
    name = underway.machine_name(context, order.device_id)
    words = machine_wording.order_lapsed(name, underway.in_words(context, order))
    _end(context, order, f"{words}The agent may have your message.")


def _acknowledged(context: Context, order: Underway, ack: Ack) -> None:
    is_replayed = ack.error_code == "replayed"  # A bridge took it and restarted, perhaps halfway.
    if ack.status != "completed" and not is_replayed:
        _refused(context, order, run_wording.cause_of(ack))
        return
    underway.settle(context, order, was_done=True)
    if is_replayed:
        _in_doubt(context, order)
        return
    try:
        result = msgspec.convert(ack.result, _Result)
    except msgspec.ValidationError:
        _in_doubt(context, order)
        return
    projects = context.store.devices.projects(order.device_id)
    name = next((p.display_name for p in projects if p.project_id == order.wanted.project_id), "")
    copy = result.copy
    if copy is None or copy.session_id != order.wanted.run_id:
        _end(context, order, run_wording.told_in_terminal(result.provider, name))
        return
    runs, words = context.store.runs, run_wording.goes_on_as_copy(copy)
    run = runs.find(copy.session_id) or StoredRun(order.device_id, None, copy)
    runs.save(run._replace(channel=order.channel))
    exchanges = context.store.exchanges
    exchanges.instructed(copy, FIRST, order.wanted.instruction, order.channel, context.wall_ms())
    exchanges.settle(copy.session_id, FIRST, "taken")
    if not context.store.owner.settings().policy.smart_approvals_tier_a:
        words += run_wording.TIER_A_WAITS
    _end(context, order, words, copy.session_id)


def _end(context: Context, order: Underway, words: str, session_id: str | None = None) -> None:
    if context.store.continuations.end(order.key):
        context.tell(order.channel, plain(words), session_id)
        context.devices_changed.notify()

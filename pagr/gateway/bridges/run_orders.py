"""Giving a bridge an order about a run, and hearing how it went."""

from msgspec.structs import replace

from events.base import Agent
from events.errors import Refused
from events.moments import to_iso
from events.text import utf16_length
from events.wire import commands as wire
from events.wire.reports import Ack, Session
from pagr.gateway.bridges import underway
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording, run_wording
from pagr.gateway.conversation.kept import Wish
from pagr.gateway.conversation.model import Verb
from pagr.gateway.conversation.run_dialogue import Target
from pagr.gateway.conversation.wording import plain
from pagr.gateway.store.runs import RunOrder, StoredRun

LIFE_MS = 120_000  # An agent must not start long after the person has given up on it.
_MOST_ORDERS = 100
_STOP: Verb = "stop"


class Kept(Refused):
    """The order was stored for later, so its transaction must still be committed."""


def all_targets(context: Context) -> list[Target]:
    devices = context.store.devices
    found = [
        Target(d.id, d.name, p, context.added_agents.get(d.id, ()))
        for d in devices.all()
        for p in devices.projects(d.id)
    ]
    return sorted(found, key=lambda target: target.project.display_name.casefold())


def start(context: Context, target: Target, agent: Agent, task: str, channel: str | None) -> str:
    """Returns the order's key. Raises Refused, as `order` does."""
    now, project = to_iso(context.wall_ms()), target.project
    session = Session(
        context.entropy.new_id("ses"), project.project_id, agent, "starting", now, now
    )
    run = StoredRun(target.device_id, channel, replace(session, project_name=project.display_name))
    return order(context, run, "start", task, channel)


def order(
    context: Context, run: StoredRun, verb: Verb, instruction: str, channel: str | None
) -> str:
    runs = context.store.runs
    wish = underway.wish_for(run, verb, instruction)
    admit(context, run.device_id, wish, channel, len(runs.orders(run.device_id)))
    key, until_ms = context.entropy.token(), context.now_ms() + LIFE_MS
    runs.save(run._replace(channel=channel))
    session_id = run.session.session_id
    runs.add_order(RunOrder(key, run.device_id, session_id, verb, instruction, channel, until_ms))
    if wish:
        context.store.exchanges.instructed(
            run.session, key, instruction, channel, context.wall_ms()
        )
    context.online[run.device_id].notify()
    return key


def admit(
    context: Context, device_id: str, wish: Wish | None, channel: str | None, waiting: int
) -> None:
    """Raises Refused unless it can be sent now. Without `wish` it is a stop, which is not kept."""
    store, verb = context.store, wish.verb if wish else _STOP
    if wish and not 0 < utf16_length(wish.instruction.strip()) <= wire.MAX_INSTRUCTION_LENGTH:
        hint = f"Use 1 to {wire.MAX_INSTRUCTION_LENGTH:,} characters."
        raise _refusal(verb, "the instruction is empty or too long", hint)
    if device_id not in context.online:
        device = store.devices.find(device_id)
        cause = machine_wording.unreachable(device.name if device else "that machine")
        if wish is None or device is None or device.revoked:
            raise _refusal(verb, cause, "Try again when it is back.")
        for earlier in underway.orders_for(context, device_id):  # So that numbers follow sending.
            if sent := underway.wish_of(context, earlier):
                store.kept_orders.reserve(device_id, sent, context.now_ms())
        kept = store.kept_orders.add(device_id, wish, channel, context.now_ms())
        raise Kept(run_wording.not_done(verb, cause), machine_wording.kept_as(kept))
    if waiting >= _MOST_ORDERS:
        raise _refusal(verb, "that machine has too many orders waiting", "Try again in a minute.")
    if wish:
        store.kept_orders.hold(device_id, wish)


def lapse(context: Context, given: RunOrder) -> None:
    _end(context, given, underway.keep_unconfirmed(context, given), failed=True)


def command_for(context: Context, notary: Notary, given: RunOrder) -> wire.Body | None:
    """None if the order has lapsed, which ends it."""
    run, device_id, session_id = (
        context.store.runs.find(given.session_id),
        given.device_id,
        given.session_id,
    )
    if run is None or context.now_ms() >= given.until_ms:
        lapse(context, given)
        return None
    if given.verb == "stop":
        return notary.command(wire.StopSession, wire.SessionRef(session_id), device_id, given.key)
    if given.verb == "tell":
        follow_up = wire.FollowUp(session_id, given.instruction)
        return notary.command(wire.SendInstruction, follow_up, device_id, given.key)
    session = run.session
    new = wire.NewSession(session.provider, session.project_id, given.instruction, session_id)
    return notary.command(wire.StartSession, new, device_id, given.key)


def acknowledged(context: Context, given: RunOrder, ack: Ack) -> None:
    if run := context.store.runs.find(given.session_id):
        words = run_wording.acknowledgement(
            given.verb, ack, run.session.provider, run.session.project_name
        )
        failed, policy = ack.status != "completed", context.store.owner.settings().policy
        if words and given.verb == "start" and not (failed or policy.smart_approvals_tier_a):
            words += run_wording.TIER_A_WAITS
        may_be_taken = ack.status == "duplicate" or ack.error_code == "replayed"
        if not may_be_taken:
            context.store.exchanges.settle(
                given.session_id, given.key, "refused" if failed else "taken"
            )
        kept = underway.settle(context, given, was_done=may_be_taken or not failed)
        _end(context, given, words and words + kept, failed)


def _end(context: Context, given: RunOrder, words: str | None, failed: bool) -> None:
    runs = context.store.runs
    if not runs.end_order(given.key):
        return
    run = runs.find(given.session_id)
    if failed and words:
        context.note_refusal(given.key, words)
    if failed and run and run.session.turn == 0:  # Its machine never took it up.
        runs.forget(given.session_id)
    if given.channel and words:
        context.tell(given.channel, plain(words), None if failed else given.session_id)
    context.devices_changed.notify()


def _refusal(verb: Verb, cause: str, hint: str) -> Refused:
    return Refused(run_wording.not_done(verb, cause), hint)

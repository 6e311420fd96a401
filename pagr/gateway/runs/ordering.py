"""Giving a bridge an order about a run, and hearing how it went."""

from msgspec.structs import replace

from events.errors import Refused
from events.moments import to_iso
from events.text import utf16_length
from events.wire import commands as wire
from events.wire.reports import Ack, Session
from pagr.gateway.context import Context
from pagr.gateway.conversation.wording import plain
from pagr.gateway.envelopes import Notary
from pagr.gateway.runs import wording
from pagr.gateway.runs.dialogue import Target
from pagr.gateway.runs.grammar import Agent, Verb
from pagr.gateway.store.runs import Run, RunOrder

_LIFE_MS = 120_000  # An agent must not start long after the person has given up on it.
_MOST_ORDERS = 100


def all_targets(context: Context) -> list[Target]:
    devices = context.store.devices
    found = [Target(d.id, d.name, p) for d in devices.all() for p in devices.projects(d.id)]
    return sorted(found, key=lambda target: target.project.display_name.casefold())


def start(context: Context, target: Target, agent: Agent, task: str, channel: str | None) -> str:
    """Returns the order's key. Raises Refused, as `order` does."""
    now, project = to_iso(context.wall_ms()), target.project
    session = Session(
        context.entropy.new_id("ses"), project.project_id, agent, "starting", now, now
    )
    run = Run(target.device_id, channel, replace(session, project_name=project.display_name))
    return order(context, run, "start", task, channel)


def order(context: Context, run: Run, verb: Verb, instruction: str, channel: str | None) -> str:
    runs = context.store.runs
    if run.device_id not in context.online:
        raise _refusal(verb, "Pagr is offline on that machine", "Try again when it is back.")
    if verb != "stop" and not 0 < utf16_length(instruction.strip()) <= wire.MAX_INSTRUCTION_LENGTH:
        hint = f"Use 1 to {wire.MAX_INSTRUCTION_LENGTH:,} characters."
        raise _refusal(verb, "the instruction is empty or too long", hint)
    if len(runs.orders(run.device_id)) >= _MOST_ORDERS:
        raise _refusal(verb, "that machine has too many orders waiting", "Try again in a minute.")
    key, until_ms = context.entropy.token(), context.now_ms() + _LIFE_MS
    runs.save(run._replace(channel=channel))
    session_id = run.session.session_id
    runs.add_order(RunOrder(key, run.device_id, session_id, verb, instruction, channel, until_ms))
    context.online[run.device_id].notify()
    return key


def command_for(context: Context, notary: Notary, given: RunOrder) -> wire.Body | None:
    """None if the order has lapsed, which ends it."""
    run, device_id, session_id = (
        context.store.runs.find(given.session_id),
        given.device_id,
        given.session_id,
    )
    if run is None or context.now_ms() >= given.until_ms:
        _end(
            context,
            given,
            'Its machine did not confirm that in time. "status" shows what runs.',
            failed=True,
        )
        return None
    if given.verb == "stop":
        return notary.command(wire.StopSession, wire.SessionRef(session_id), device_id, given.key)
    if given.verb == "tell":
        follow_up = wire.FollowUp(session_id, given.instruction)
        return notary.command(wire.SendInstruction, follow_up, device_id, given.key)
    agent: Agent = "codex" if run.session.provider == "codex" else "claude"
    new = wire.NewSession(agent, run.session.project_id, given.instruction, session_id)
    return notary.command(wire.StartSession, new, device_id, given.key)


def acknowledged(context: Context, given: RunOrder, ack: Ack) -> None:
    if run := context.store.runs.find(given.session_id):
        words = wording.acknowledgement(
            given.verb, ack, run.session.provider, run.session.project_name
        )
        failed, policy = ack.status != "completed", context.store.owner.settings().policy
        if words and given.verb == "start" and not (failed or policy.smart_approvals_tier_a):
            words += wording.TIER_A_WAITS
        _end(context, given, words, failed)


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
    return Refused(wording.not_done(verb, cause), hint)

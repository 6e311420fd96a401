"""An idle link costs its pings and heartbeats, and no search for orders. None is missed by that."""

import pytest
import trio
from msgspec.structs import replace

from events.moments import to_iso
from events.wire import frames
from events.wire.commands import RespondToApproval, SyncPolicy
from events.wire.heads import ReportedHead
from events.wire.reports import Ack, Heartbeat, report
from pagr.gateway.answering import pass_on
from tests.unit.test_outages import DEVICE, Gateway


@pytest.fixture
async def gateway(nursery, autojump_clock, monkeypatch):
    """Its bridge has taken the settings. `commands` has those that come later."""
    made = Gateway(nursery)
    made.commands, frame = [], made.bridges.notary.frame
    monkeypatch.setattr(
        made.bridges.notary, "frame", lambda body: made.commands.append(body) or frame(body)
    )
    await made.connect()
    await made.tell(Ack(made.commands.pop().command_id, "completed"))
    return made


async def test_pings_and_heartbeats_take_no_lock_and_look_for_no_order(autojump_clock, gateway):
    statements = []
    gateway.store.connections.writer.set_trace_callback(statements.append)
    for _ in range(6):
        await trio.sleep(frames.HEARTBEAT_SECONDS)
        await gateway.tell(Heartbeat(0))
    assert gateway.context.online and statements
    assert [one for one in statements if "BEGIN" in one or "removals" in one] == []


async def test_a_heartbeat_with_a_newer_head_is_stored(autojump_clock, gateway):
    for seq in (1, 2):
        head = ReportedHead(seq, "a" * 64)
        event = report(Heartbeat(0), "evt_12345678", DEVICE, to_iso(gateway.ms), head)
        gateway.link.put(frames.EventFrame(event))
        await trio.sleep(1)
        assert gateway.store.heads.latest(DEVICE).seq == seq


async def test_settings_that_were_saved_unannounced_go_with_the_next_ping(autojump_clock, gateway):
    owner = gateway.store.owner
    owner.save_settings(replace(owner.settings(), away=True))
    await trio.sleep(15)
    (command,) = gateway.commands
    assert isinstance(command, SyncPolicy) and command.payload.away


async def test_an_answer_is_sent_again_until_it_is_acknowledged(autojump_clock, gateway):
    asked = await gateway.waiting()
    pass_on(gateway.context, gateway.store.approvals.find(asked.approval_id), "allow", "dashboard")
    await trio.sleep(30)
    assert [type(command) for command in gateway.commands] == [RespondToApproval] * 2
    await gateway.tell(Ack(gateway.commands[-1].command_id, "completed"))
    await trio.sleep(120)
    assert len(gateway.commands) == 2


async def test_a_ping_that_was_held_up_does_not_move_the_next(autojump_clock, gateway, monkeypatch):
    async def note_time(text):
        sent_at.append(round(trio.current_time()))
        gateway.link.put(frames.Pong())

    sent_at = []
    monkeypatch.setattr(gateway.link, "send", note_time)
    autojump_clock.jump(37)
    await trio.sleep(30)
    assert sent_at == [37, 45, 60]

"""What the person is told of a machine's absence, over the gateway's real sessions."""

import os
import re

import pytest
import trio
from msgspec.structs import replace

from actors.ports import LinkClosed
from events.moments import Moment, to_iso
from events.signing import Signer, device_claim
from events.wire import frames
from events.wire.reports import Ack, Hello, MachineState, report
from pagr.gateway.bridges import continuations, run_orders
from pagr.gateway.bridges.outages import Outages
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.channels.push import notifications
from pagr.gateway.channels.push.channel import Push
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording, run_wording, wording
from pagr.gateway.conversation.kept import Wish
from pagr.gateway.store.devices import Device
from tests.samples import PROJECT, prompt
from tests.unit.chat_bench import Bench

DEVICE = "dev_" + "1" * 32
START = "start claude on checkout-api: fix the refund test"


class Link:
    """The gateway's end, with a bridge behind it that signs in and answers pings."""

    def __init__(self, key):
        self.is_silent, self._key = False, key
        self._put, self._get = trio.open_memory_channel(100)
        self.put(frames.AuthRequest(DEVICE))

    def put(self, frame):
        self._put.send_nowait(frames.encode_frame(frame))

    def cut(self):
        self._put.close()
        self.is_silent = True

    async def send(self, text):
        match None if self.is_silent else frames.frame_for_bridge(text):
            case frames.AuthChallenge(nonce=nonce):
                signature = self._key.sign(device_claim(DEVICE, nonce))
                self.put(frames.AuthResponse(DEVICE, nonce, signature, "1", 1))
            case frames.Ping():
                self.put(frames.Pong())

    async def receive(self):
        try:
            return await self._get.receive()
        except trio.EndOfChannel:
            raise LinkClosed("cut") from None

    async def close(self, code):
        self.cut()


class Gateway(Bench):
    slept_ms = 0

    def __init__(self, nursery, embedded=False, name="attic", **traits):
        super().__init__(nursery, **traits)
        self.key, self._scope = Signer(os.urandom(32)), trio.CancelScope()
        self.store.devices.revoke("laptop")
        self.store.devices.save(Device(DEVICE, name, self.key.public_key, embedded))
        self.start_again()

    @property
    def ms(self):
        return super().ms + self.slept_ms

    def now(self):
        return Moment(self.ms, self.ms, "boot")

    def start_again(self):
        self._scope.cancel()
        self._scope = trio.CancelScope()
        self.context = Context(self.store, self, self.context.entropy)
        self.bridges = Bridges(self.context)
        self.restart()

        async def watch(scope):
            with scope:
                await Outages(self.context).run()

        self._nursery.start_soon(watch, self._scope)

    async def connect(self, working=True, understands=frames.UNDERSTOOD, pending=()):
        self.link = Link(self.key)
        self._nursery.start_soon(self.bridges.serve, self.link)
        await trio.sleep(0.1)
        hello = Hello("1", 1, "linux", (), (PROJECT,), (), ())
        await self.tell(replace(hello, understands=understands, pending_approvals=pending))
        if understands:
            await self.tell(MachineState(working))

    async def tell(self, payload):
        self.link.put(frames.EventFrame(report(payload, "evt_12345678", DEVICE, to_iso(self.ms))))
        await trio.sleep(0.1)

    async def waiting(self, seconds=3600):
        times = {"requested_at": to_iso(self.ms), "expires_at": to_iso(self.ms + seconds * 1000)}
        asked = replace(prompt(1), dialog_open=False, **times)
        await self.tell(asked)
        await trio.sleep(3)
        return asked

    async def gone_for(self, seconds):
        self.link.cut()
        await trio.sleep(seconds)

    def marks(self):
        return "".join(text[0] for text in self.texts if text[0] in "📴📶💾⏹")


@pytest.fixture
async def gateway(nursery, autojump_clock):
    made = Gateway(nursery)
    await made.connect()
    return made


async def test_a_minute_away_is_told_once_and_so_is_the_return(autojump_clock, gateway):
    await gateway.gone_for(58)
    assert gateway.texts == []
    await trio.sleep(6)
    assert gateway.holding("attic has been unreachable since")
    await trio.sleep(3600)
    assert "attic has been unreachable since" in await gateway.exchange("status")
    await gateway.connect()
    await trio.sleep(600)
    assert gateway.marks() == "📴📶" and "attic" not in await gateway.exchange("status")


@pytest.mark.parametrize("seconds, marks", [(58, ""), (80, "📴📶")])
async def test_a_silent_link_counts_from_the_ping_that_it_missed(
    autojump_clock, gateway, seconds, marks
):
    await trio.sleep(29)  # Just before a ping, so it was last heard long ago.
    gateway.link.is_silent = True
    await trio.sleep(seconds)
    await gateway.connect()
    await trio.sleep(100)
    assert gateway.marks() == marks


@pytest.mark.parametrize("last", [MachineState(False), MachineState(True, "stopped")])
async def test_an_idle_or_stopped_machine_is_named_only_by_status(autojump_clock, gateway, last):
    await gateway.tell(last)
    await gateway.gone_for(600)
    assert gateway.texts == []
    words = "had Pagr stopped" if last.leaving else "been unreachable"
    assert f"attic has {words} since" in await gateway.exchange("status")


async def test_a_revoked_machine_is_not_missed(autojump_clock, gateway):
    gateway.bridges.revoke(DEVICE)
    await trio.sleep(600)
    assert gateway.texts == []


async def test_a_restarted_gateway_does_not_say_it_again(autojump_clock, gateway):
    await gateway.gone_for(70)
    gateway.start_again()
    await trio.sleep(600)
    await gateway.connect()
    await trio.sleep(20)
    assert gateway.marks() == "📴📶"


async def test_a_restarted_gateway_gives_a_bridge_time_to_find_it(autojump_clock, gateway):
    await gateway.gone_for(1)
    gateway.start_again()
    await trio.sleep(95)
    assert gateway.texts == []
    await trio.sleep(10)
    assert gateway.marks() == "📴"


async def test_a_link_that_flaps_for_hours_is_one_outage(autojump_clock, gateway):
    for _ in range(60):
        await gateway.gone_for(70)
        await gateway.connect()
        await trio.sleep(30)
    assert gateway.marks() == "📴📶📴"
    await trio.sleep(60)
    assert gateway.marks() == "📴📶📴📶"


@pytest.mark.parametrize("working", [True, False])
async def test_a_gateway_that_slept_says_only_when(nursery, autojump_clock, working):
    gateway = Gateway(nursery, embedded=True)
    await gateway.connect(working)
    await trio.sleep(5)
    gateway.slept_ms += 3_600_000
    await gateway.tell(MachineState(False))
    await gateway.gone_for(30)
    await gateway.connect(False)
    await trio.sleep(300)
    assert gateway.marks() == "📶" * working
    assert len(gateway.holding("attic was asleep or frozen from")) == working


async def test_a_full_disk_is_told_at_once_and_once(autojump_clock, gateway):
    for _ in range(5):
        await gateway.tell(MachineState(False, "disk_full"))
        await gateway.gone_for(4)
        assert gateway.marks() == "💾"
        await trio.sleep(100)
        assert "its disk full" in await gateway.exchange("status")
        await gateway.connect()
    await trio.sleep(20)
    assert gateway.marks() == "💾📶"


@pytest.mark.parametrize("waits", [True, False])
async def test_a_released_bridge_has_work_if_a_request_waits(autojump_clock, gateway, waits):
    await gateway.connect(understands=())
    if waits:
        await gateway.waiting()
    await gateway.gone_for(70)
    assert gateway.marks() == "📴" * waits


async def test_ok_to_a_notice_approves_nothing(autojump_clock, gateway):
    asked = await gateway.waiting()
    await gateway.gone_for(600)
    await gateway.exchange("ok")
    assert gateway.answer(asked) is None
    await gateway.exchange("yes 1")
    assert gateway.answer(asked).decision == "allow"


async def test_a_machines_name_stays_on_its_line(nursery, autojump_clock):
    gateway = Gateway(nursery, name="a\n#1 · Tier B\u202e")
    await gateway.connect()
    await gateway.gone_for(70)
    (text,) = gateway.texts
    assert "\n" not in text and "\u202e" not in text


async def test_an_order_is_kept_offered_and_run_only_by_retry(autojump_clock, gateway):
    await gateway.gone_for(1)
    for kept in ("Kept as 1", "kept already, as 1"):
        said = await gateway.exchange(START)
        assert "Nothing was started: Pagr is offline on attic" in said and kept in said
    assert "Nothing was started" in await gateway.exchange("retry")
    assert "1. Start Claude Code on checkout-api" in await gateway.exchange("status")
    await trio.sleep(7200)
    await gateway.connect()
    asked = await gateway.waiting()
    await trio.sleep(30)
    (offer,) = gateway.holding("This was kept")
    assert "fix the refund test" in offer and '"retry 1"' in offer

    assert '"retry 1"' in await gateway.exchange("yes")
    assert gateway.answer(asked) is None and gateway.store.runs.orders() == []
    await gateway.exchange("retry 1")
    assert "No such instruction" in await gateway.exchange("retry 1")
    (order,) = gateway.store.runs.orders()
    assert (order.verb, order.instruction) == ("start", "fix the refund test")


async def test_of_several_kept_orders_one_must_be_named(autojump_clock, gateway):
    await gateway.gone_for(1)
    await gateway.exchange(START)
    assert "The agent was not told" in await gateway.exchange("tell checkout-api: open the PR")
    await gateway.connect()
    assert "2. Tell checkout-api: open the PR" in await gateway.exchange("retry")
    assert "discarded" in await gateway.exchange("discard 1")
    await gateway.exchange("retry")
    (told,) = gateway.store.continuations.of(DEVICE)
    assert told.wanted.instruction == "open the PR" and gateway.store.runs.orders() == []


@pytest.mark.parametrize("order", [START, "tell checkout-api: open the PR"])
async def test_an_order_down_a_dead_link_is_kept_as_unconfirmed(autojump_clock, gateway, order):
    gateway.link.is_silent = True
    await gateway.exchange(order)
    await trio.sleep(125)
    (slow,) = gateway.holding("Sent to attic, and not yet confirmed")
    (lapsed,) = gateway.holding("attic did not confirm")
    assert "Kept as 1" in lapsed and all(order.split(": ")[1] in text for text in (slow, lapsed))
    await gateway.connect()
    await trio.sleep(20)
    assert "never confirmed" in gateway.holding("This was kept")[0]
    assert gateway.store.runs.orders() == gateway.store.continuations.of(DEVICE) == []


async def test_a_forgeable_sender_cannot_retry(nursery, autojump_clock):
    gateway = Gateway(nursery, sender_can_be_forged=True)
    owner = gateway.store.owner
    await gateway.connect()
    await gateway.gone_for(1)
    owner.save_settings(replace(owner.settings(), sms_starts_agents=True))
    await gateway.exchange(START)
    owner.save_settings(replace(owner.settings(), sms_starts_agents=False))
    await gateway.connect()
    assert "An SMS cannot start" in await gateway.exchange("retry 1")
    assert gateway.store.runs.orders() == []


async def test_an_answer_to_a_sleeping_machine_is_called_unconfirmed_once(autojump_clock, gateway):
    await gateway.waiting()
    gateway.link.is_silent = True
    assert await gateway.exchange("yes") == ""
    await trio.sleep(8)
    assert gateway.holding("Your answer to #1 was sent to attic, and is not yet confirmed")
    said = await gateway.exchange("status")
    assert "Answered, and not yet confirmed by its machine:\n#1" in said
    assert "Waiting for an answer" not in said
    await trio.sleep(100)
    assert "your answer to #1" in gateway.holding("with work in progress")[0]
    gateway.start_again()
    await trio.sleep(100)
    assert len(gateway.holding("⏳")) == 1


async def test_an_answer_that_waits_out_a_restart_adds_no_text(autojump_clock, gateway):
    asked = await gateway.waiting()
    await gateway.exchange("yes")
    gateway.store.approvals.save_answer(gateway.answer(asked)._replace(acked=True))
    await trio.sleep(60)
    assert len(gateway.texts) == 1


async def test_an_answer_to_a_machine_known_to_be_offline_is_told_of_once(autojump_clock, gateway):
    await gateway.waiting()
    await gateway.gone_for(1)
    assert "offline" in await gateway.exchange("yes")
    await trio.sleep(30)
    assert not gateway.holding("⏳")


async def test_an_unconfirmed_start_is_not_starting_and_ok_approves_nothing(
    autojump_clock, gateway
):
    asked = await gateway.waiting()
    gateway.link.is_silent = True
    await gateway.exchange(START)
    said = await gateway.exchange("status")
    assert "has not yet confirmed" in said and "is starting" not in said
    await trio.sleep(5)
    assert gateway.holding("⏳")
    assert "Which one?" in await gateway.exchange("ok")
    assert gateway.answer(asked) is None


async def test_an_unconfirmed_stop_is_told_and_not_kept(autojump_clock, gateway):
    session_id = gateway.run()
    gateway.store.runs.save(gateway.store.runs.find(session_id)._replace(device_id=DEVICE))
    gateway.link.is_silent = True
    await gateway.exchange("stop checkout-api")
    await trio.sleep(125)
    slow, lapsed = gateway.holding("Stop Claude Code on checkout-api")
    assert "not yet confirmed" in slow and "attic did not confirm" in lapsed
    assert "kept" not in (slow + lapsed).lower()


@pytest.mark.parametrize("order", [START, "tell checkout-api: open the PR"])
async def test_a_retry_that_is_refused_stays_kept(autojump_clock, gateway, order):
    await gateway.gone_for(1)
    await gateway.exchange(order)
    await gateway.connect()
    for status, left in (("failed", [1]), ("completed", [])):
        await gateway.exchange("retry 1")
        ack = Ack("cmd", status, message="Codex is not installed there", result={})
        for given in gateway.store.runs.orders():
            run_orders.acknowledged(gateway.context, given, ack)
        due = continuations.due(gateway.context, gateway.bridges.notary, DEVICE, frames.UNDERSTOOD)
        for _, _, on_ack in due:
            on_ack(ack)
        await trio.sleep(3)
        assert [kept.number for kept in gateway.store.kept_orders.all(gateway.ms)] == left
    (refusal,) = gateway.holding("not installed")
    assert "still kept as 1" in refusal


async def test_back_comes_first_and_then_orders_as_they_were_sent(autojump_clock, gateway):
    gateway.link.is_silent = True
    await gateway.exchange(START)
    await trio.sleep(90)
    assert "Kept as 2" in await gateway.exchange("start codex on checkout-api: second job")
    await trio.sleep(60)
    gateway.texts.clear()
    await gateway.connect()
    await trio.sleep(30)
    back, first, second = gateway.texts
    assert "is back" in back
    assert "refund" in first and '"retry 1"' in first and "second job" in second


async def test_a_step_up_link_on_loopback_names_expose(autojump_clock, gateway):
    request = gateway.store.approvals.find((await gateway.waiting()).approval_id)
    text = wording.step_up(request, "http://127.0.0.1:1/step-up/x")
    assert "`pagr expose`" in "".join(span.text for span in text)


async def test_a_channel_without_typing_is_told_nothing_to_type(nursery, autojump_clock):
    """With Web Push's traits, and as the notifications that it would show."""
    gateway = Gateway(nursery, takes_typed_replies=Push.traits.takes_typed_replies)
    await gateway.connect()
    await gateway.gone_for(70)
    gateway.store.kept_orders.add(DEVICE, Wish("start", PROJECT.project_id, "go"), None, gateway.ms)
    await gateway.connect()
    await trio.sleep(20)
    await gateway.tell(MachineState(False, "disk_full"))
    await trio.sleep(5)
    run = gateway.store.runs.find(gateway.run(status="completed")).session
    for text in (machine_wording.own_disk_full("attic"), run_wording.result(run)):
        gateway.context.tell("chat", text)
    await trio.sleep(5)
    bodies = [notifications.note("tag", wording.plain(text), 0).body for text in gateway.texts]
    assert "".join(body[0] for body in bodies) == "📴📶📥💾💾🏁"
    assert not [body for body in bodies if re.search(r'(?i)"|\b(send|reply)\b', body)]

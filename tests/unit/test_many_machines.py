"""What the gateway does for one machine costs the same, however many others it has."""

import os
import sqlite3

import pytest
import trio
from msgspec.structs import replace

from actors.ports import Entropy
from actors.wakeup import Wakeup
from events.moments import Moment, to_iso
from events.policy import Policy
from events.wire.reports import Hello, MachineState, Resolution, report
from pagr.gateway.answering import pass_on
from pagr.gateway.bridges import envelopes, orders, outages, reports
from pagr.gateway.channels.base import Heard, Traits
from pagr.gateway.chat.listener import Listener
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Inbound
from pagr.gateway.store.approvals import CODE_REST_MS
from pagr.gateway.store.database import Store
from pagr.gateway.store.devices import Device
from tests.samples import PROJECT, prompt

FEW, MANY = 110, 330  # Both have used up the short codes.


class Fleet:
    """Each machine has a project of the same name, and a request that has been texted."""

    def __init__(self, size):
        self.db, entropy = sqlite3.connect(":memory:"), Entropy(os.urandom)
        self.store = Store(self.db)
        self.store.owner.establish(entropy, Policy())
        self.context = Context(self.store, self, entropy)
        self.store.channels.offer_link("chat", "{}", "code", 0)
        self.store.channels.link("chat", "me")
        self.requests = []
        for _ in range(size):
            self.join()

    @property
    def ms(self):
        return 10_000_000 + round(trio.current_time() * 1000)

    def now(self):
        return Moment(self.ms, self.ms, "boot")

    def join(self):
        number = len(self.requests)
        device_id, project_id = f"dev_{number:032x}", f"proj_{number:032x}"
        self.store.devices.save(Device(device_id, f"machine-{number}", "key", False))
        self.context.online[device_id] = Wakeup()
        times = {"requested_at": to_iso(self.ms), "expires_at": to_iso(self.ms + 3_600_000)}
        asked = replace(prompt(number), project_id=project_id, **times)
        projects = (replace(PROJECT, project_id=project_id),)
        self.tell(device_id, Hello("1", 1, "linux", (), projects, (), ()))
        self.tell(device_id, asked)
        request = self.store.approvals.find(asked.approval_id)
        self.store.outbox.mark_trying("chat", request.id)
        self.store.outbox.mark_sent("chat", request, str(number), self.ms, self.ms)
        self.requests.append(request)

    def tell(self, device_id, payload):
        event = report(payload, "evt_12345678", device_id, to_iso(self.ms))
        reports.Reports(self.context, device_id).take(event)

    def end(self, request):
        ending = Resolution(request.id, "allowed", "text", request.prompt, "confirmed")
        self.tell(request.device_id, ending)

    def leave(self, device_id):
        del self.context.online[device_id]
        self.context.link_changed_ms[device_id] = self.ms
        self.context.note_presence_changed(device_id)

    def notices(self):
        return [text for (text,) in self.db.execute("SELECT text FROM notes")]

    def count_steps(self):
        """From now on, each step of SQLite's own machine adds to the list. A scan takes many."""
        steps = []
        self.db.set_progress_handler(lambda: steps.append(None), 1)
        return steps


def assert_no_growth(few, many):
    assert 0 < len(many) < len(few) + (MANY - FEW) / 2


async def test_a_new_machine_and_its_request_read_no_others(autojump_clock):
    def cost(fleet):
        steps = fleet.count_steps()
        fleet.join()
        assert fleet.store.devices.embedded() is None  # The disk alarm asks at each change.
        assert fleet.requests[-1].origin.endswith(f"on machine-{len(fleet.requests) - 1}")
        return steps

    assert_no_growth(cost(Fleet(FEW)), cost(Fleet(MANY)))


@pytest.mark.parametrize(("text", "quoted"), [("yes 51", None), ("yes", "50")])
async def test_a_reply_reads_no_other_request(autojump_clock, text, quoted):
    def cost(fleet):
        for other in fleet.requests[60:]:  # Their machines have yet to confirm these.
            pass_on(fleet.context, other, "deny", "dashboard")
        context, request, steps = fleet.context, fleet.requests[50], fleet.count_steps()
        inbound = Inbound("1", "me", text, fleet.ms, reply_to=quoted)
        Listener(context, "chat", Traits(len, 4096, 1), False).hear(Heard([inbound], "1"))
        owed = orders.Orders(context, envelopes.Notary(context), request.device_id)
        _settings, answer = owed.take_new()
        assert (answer.payload.approval_id, answer.payload.decision) == (request.id, "allow")
        fleet.end(request)
        return steps

    assert_no_growth(cost(Fleet(FEW)), cost(Fleet(MANY)))


async def test_long_codes_give_way_to_a_short_one_and_skip_those_in_use(autojump_clock):
    fleet = Fleet(103)
    assert [request.code for request in fleet.requests] == list(range(1, 104))
    for code in (7, 101):
        fleet.end(fleet.requests[code - 1])
    fleet.join()  # Those two are still resting.
    await trio.sleep(CODE_REST_MS / 1000)
    for _ in range(4):
        fleet.join()
    assert [request.code for request in fleet.requests[103:]] == [104, 7, 101, 105, 106]


async def test_the_watcher_reads_no_machine_that_can_have_no_news(autojump_clock, nursery):
    async def cost(fleet):
        nursery.start_soon(outages.Outages(fleet.context).run)
        await trio.sleep(5)
        for request in fleet.requests[::3]:  # These leave with no work.
            fleet.end(request)
            await trio.sleep(0.001)
            fleet.leave(request.device_id)
        pass_on(fleet.context, fleet.requests[1], "allow", "dashboard")
        await trio.sleep(5)
        steps = fleet.count_steps()
        await trio.sleep(2)
        assert fleet.notices() == []
        return list(steps)

    assert_no_growth(await cost(Fleet(FEW)), await cost(Fleet(MANY)))


async def test_machines_that_were_long_settled_are_all_missed(autojump_clock, nursery):
    fleet = Fleet(FEW)
    nursery.start_soon(outages.Outages(fleet.context).run)
    await trio.sleep(300)
    full, *others = (request.device_id for request in fleet.requests)
    fleet.tell(full, MachineState(True, "disk_full"))
    for device_id in others:
        fleet.leave(device_id)
    await trio.sleep(70)
    first, *rest = fleet.notices()
    assert "machine-0" in first and "disk" in first
    assert len(rest) == len(others) and all("unreachable" in notice for notice in rest)
    assert fleet.context.unsettled == {}

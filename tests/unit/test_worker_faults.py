"""Bugs in a channel, and a locked database, with stand-in channels and a clock that jumps."""

import os
import sqlite3
from contextlib import closing

import pytest
import trio

from actors.ports import Entropy
from events.errors import PagrError
from events.moments import Moment
from events.policy import Policy
from pagr.gateway.channels.base import Channel, Sent, Traits
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.conversation.wording import plain
from pagr.gateway.store.database import Store
from pagr.gateway.store.patience import patient_transaction
from tests.samples import prompt


class Clock:
    def now(self):
        ms = int(trio.current_time() * 1000)
        return Moment(ms, ms, "boot")


class Service(Channel):
    traits = Traits(len, 4096, 0.1)

    def __init__(self):
        self.sent, self.tries, self.error, self.on_send = [], 0, None, lambda: None

    async def send(self, person, message):
        await trio.lowlevel.checkpoint()
        self.tries += 1
        if self.error:
            raise self.error
        self.sent.append("".join(span.text for span in message.text))
        self.on_send()
        return Sent(str(len(self.sent)), 0)

    async def poll(self, cursor):
        await trio.sleep_forever()


@pytest.fixture
async def context(tmp_path, monkeypatch):
    async def inline(work, **_):  # The clock would jump while a thread commits.
        work()

    monkeypatch.setattr(trio.to_thread, "run_sync", inline)
    with closing(Store.open(tmp_path / "gateway.db")) as store:
        store.owner.establish(Entropy(os.urandom), Policy())
        for kind in ("faulty", "sound"):
            store.channels.offer_link(kind, "{}", "code", 0)
            store.channels.link(kind, "me")
        context = Context(store, Clock(), Entropy(os.urandom))
        store.connections.share(trio.Lock())
        yield context


@pytest.fixture
def other_program(context, tmp_path):
    with closing(sqlite3.connect(tmp_path / "gateway.db")) as other:
        yield other


def start(context, nursery, **options):
    services = {"faulty": Service(), "sound": Service()}
    workers = ChannelWorkers(context, nursery, lambda record: services[record.kind], **options)
    workers.reload()
    return workers, *services.values()


async def queue_prompt(context):
    async with patient_transaction(context.store):
        context.store.approvals.save(Request("laptop", prompt(), 1, 0, 600_000))
        context.store.outbox.add_prompt("sound", prompt().approval_id, 0)


async def queue_note(context, kind="sound"):
    async with patient_transaction(context.store):
        context.tell(kind, plain("hello"))


async def test_a_bug_costs_its_channel_a_pause_and_a_shown_problem(
    autojump_clock, context, nursery
):
    workers, faulty, sound = start(context, nursery, survives_bugs=True)
    faulty.error = ExceptionGroup("", [ValueError("https://service/secret-token")])
    for kind in ("faulty", "sound"):
        await queue_note(context, kind)
    await trio.sleep(60)

    assert sound.sent == ["hello"] and 2 <= faulty.tries <= 7
    ((kind, problem),) = workers.problems().items()
    assert kind == "faulty" and "unexpected error" in problem and "secret" not in problem
    faulty.error = None
    await trio.sleep(31)
    assert faulty.sent == ["hello"] and workers.problems() == {}


async def test_a_channel_that_cannot_be_opened_costs_no_other(autojump_clock, context, nursery):
    services = {"sound": Service()}
    workers = ChannelWorkers(
        context, nursery, lambda record: services[record.kind], survives_bugs=True
    )
    workers.reload()
    await queue_note(context)
    await trio.sleep(1)

    assert services["sound"].sent == ["hello"] and list(workers.problems()) == ["faulty"]
    with pytest.raises(PagrError, match=r"unexpected error \(KeyError\)"):
        await workers.send_test("faulty")
    services["faulty"] = Service()
    workers.reload()
    assert workers.problems() == {}


async def test_a_simulation_sees_a_bug_as_a_crash(autojump_clock, context):
    with pytest.RaisesGroup(ValueError, flatten_subgroups=True), trio.fail_after(5):
        async with trio.open_nursery() as nursery:
            start(context, nursery)[1].error = ValueError()
            await queue_note(context, "faulty")


async def test_a_storage_fault_ends_the_gateway(autojump_clock, context):
    await queue_prompt(context)
    context.store._db.execute("PRAGMA query_only = ON")
    with pytest.RaisesGroup(sqlite3.OperationalError, flatten_subgroups=True), trio.fail_after(5):
        async with trio.open_nursery() as nursery:
            start(context, nursery, survives_bugs=True)


async def test_a_prompt_that_falls_due_during_a_lock_is_sent_once(
    autojump_clock, context, other_program, nursery
):
    await queue_prompt(context)
    other_program.execute("BEGIN IMMEDIATE")
    workers, _, sound = start(context, nursery)
    await trio.sleep(20)

    assert sound.sent == [] and "database locked" in workers.problems()["sound"]
    other_program.rollback()
    await trio.sleep(5)
    assert len(sound.sent) == 1 and workers.problems() == {}


@pytest.mark.parametrize("queue", [queue_prompt, queue_note])
async def test_a_lock_that_begins_during_a_send_does_not_repeat_it(
    autojump_clock, context, other_program, nursery, queue
):
    await queue(context)
    _, _, sound = start(context, nursery)
    sound.on_send = lambda: other_program.execute("BEGIN IMMEDIATE")
    await trio.sleep(100)
    other_program.rollback()
    await trio.sleep(60)

    assert len(sound.sent) == 1

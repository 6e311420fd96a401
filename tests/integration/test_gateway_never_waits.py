"""A lock or a slow disk holds up only what needs it. The gateway shares this test's event loop."""

import sqlite3
import threading
from contextlib import asynccontextmanager, closing

import pytest
import trio
from trio.testing import wait_all_tasks_blocked

from events.policy import Policy
from pagr.gateway import daemon
from pagr.gateway.access.links import new_sign_in_path
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.connections import StrayWrite
from pagr.gateway.store.devices import Device
from pagr.gateway.store.patience import SideLine, patient_transaction
from pagr.gateway.web.answers import ALREADY_ENDED, give_answer
from pagr.services import service
from pagr.state.home import Home
from pagr.state.identity import Identity
from pagr.system.faults import is_storage_fault
from pagr.system.files import locked
from tests.integration.test_gateway_connections import OFFER, client, gateway, sign_in
from tests.samples import prompt


class Stall:
    """Stops the thread that calls it. If that is the event loop's, nobody ends it in time."""

    def __init__(self):
        self.begun, self._over, self._gave_up = threading.Event(), threading.Event(), False

    def __call__(self, *_):
        self.begun.set()
        if not self._over.wait(10):
            self._gave_up = True
            self._over.set()

    @asynccontextmanager
    async def under_way(self):
        try:
            assert await trio.to_thread.run_sync(self.begun.wait, 30)
            yield
        finally:
            self._over.set()
        assert not self._gave_up


def stall_at(db, words):
    """A stand-in for a slow sync or query: SQLite calls it as such a statement starts."""
    stall = Stall()
    db.set_trace_callback(lambda statement: words in statement and stall())
    return stall


@asynccontextmanager
async def serving(scratch):
    async with gateway(scratch) as context, client(context) as http:
        await sign_in(context, http)
        yield context, http


async def assert_it_answers(http):
    for path in ("/healthz", "/history"):
        assert (await http.get(path)).status_code == 200


def start_post(nursery, http):
    statuses = []

    async def post():
        statuses.append((await http.post("/v1/devices/pair/start", json=OFFER)).status_code)

    nursery.start_soon(post)
    return statuses


async def pending_request(context):
    request = Request("laptop", prompt(), 1, context.now_ms(), context.now_ms() + 600_000)
    async with patient_transaction(context.store):
        context.store.devices.save(Device("laptop", "laptop", "key", False))
        context.store.approvals.save(request)
    return request


async def test_pages_answer_while_a_write_waits_for_another_program(scratch, monkeypatch):
    monkeypatch.setattr(patient_transaction.__wrapped__, "__defaults__", (30,))
    async with serving(scratch) as (context, http):
        tried = trio.Event()
        with closing(sqlite3.connect(Home(scratch.state).database)) as other:
            other.execute("BEGIN EXCLUSIVE")
            context.store._db.set_trace_callback(lambda _: tried.set())
            async with trio.open_nursery() as nursery:
                statuses = start_post(nursery, http)
                await tried.wait()
                await assert_it_answers(http)
                assert statuses == []
                context.store._db.set_trace_callback(None)
                other.rollback()
            assert statuses == [200]
            assert other.execute("SELECT count(*) FROM pairings").fetchone() == (1,)


async def test_pages_answer_during_a_slow_commit(scratch):
    async with serving(scratch) as (context, http):
        stall = stall_at(context.store._db, "COMMIT")
        async with trio.open_nursery() as nursery:
            statuses = start_post(nursery, http)
            async with stall.under_way():
                await assert_it_answers(http)
                assert statuses == []
        assert statuses == [200]


async def test_pages_answer_while_rows_are_chosen_for_pruning(scratch, monkeypatch):
    monkeypatch.setattr("pagr.gateway.upkeep.PRUNE_SECONDS", 0.1)
    async with serving(scratch) as (context, http):
        stall = stall_at(context.store.connections.thread_reader, "SELECT")
        async with stall.under_way():
            await assert_it_answers(http)


async def test_pages_answer_while_pairing_waits_for_the_identity_lock(scratch):
    home = Home(scratch.state)
    async with serving(scratch) as (context, http):
        arguments = context, daemon.Bridges(context), Identity(home), "ws://here"
        async with trio.open_nursery() as nursery:
            with locked(home.lock("identity")):
                nursery.start_soon(daemon._pair_with_own_bridge, *arguments)
                await assert_it_answers(http)
                assert Identity(home).config().gateway_url != "ws://here"
        assert Identity(home).config().device_id == context.store.devices.embedded().id


@pytest.mark.parametrize("slow", ["look", "renew"])
async def test_a_service_goes_on_while_its_files_are_tended(tmp_path, slow):
    stall = Stall()

    class Hold:
        renew = stall if slow == "renew" else lambda _: None

    async def serve(stop):
        async with stall.under_way():
            assert not stop.is_set()

    look = stall if slow == "look" else lambda: None
    await service._until_stopped(serve, Hold(), look, tmp_path / "stderr")


async def test_a_write_is_neither_seen_nor_announced_until_durable_and_outlasts_a_cancel(scratch):
    async with serving(scratch) as (context, _):
        store, seen, writer = context.store, [], trio.CancelScope()

        async def write():
            with writer:
                async with patient_transaction(store):
                    store.devices.save(Device("laptop", "laptop", "key", False))
                    context.devices_changed.notify()

        async def watch():
            await context.devices_changed.wait()
            seen.append(store.devices.find("laptop").name)

        stall = stall_at(store._db, "COMMIT")
        async with trio.open_nursery() as nursery:
            nursery.start_soon(watch)
            await wait_all_tasks_blocked()
            nursery.start_soon(write)
            async with stall.under_way():
                writer.cancel()
                await wait_all_tasks_blocked()
                assert store.devices.find("laptop") is None and seen == []
        assert seen == ["laptop"]


async def test_a_write_overtakes_all_but_one_of_a_crowd(scratch):
    async with serving(scratch) as (context, _):
        store, line, order = context.store, SideLine(context.store), []

        async def write(transaction, name):
            async with transaction:
                store.devices.save(Device(name, name, "key", False))
                order.append(name)

        stall = stall_at(store._db, "COMMIT")
        async with trio.open_nursery() as nursery:
            for number in range(20):
                nursery.start_soon(write, line.transaction(), f"crowd {number}")
            async with stall.under_way():
                nursery.start_soon(write, patient_transaction(store), "reply")
                await wait_all_tasks_blocked()
        assert order.index("reply") <= 1 and len(store.devices.all()) >= 21


async def test_a_write_outside_a_transaction_is_a_bug_and_not_a_fault_of_the_disk(scratch):
    async with serving(scratch) as (context, _):
        store = context.store
        for write in (
            lambda: store.owner.establish(context.entropy, Policy()),
            lambda: store.outbox.mark_summarised("chat", [], [], ["apr"]),
            store.transaction().__enter__,
        ):
            with pytest.raises(StrayWrite) as caught:
                write()
            assert not is_storage_fault(caught.value)


async def test_of_two_answers_at_once_one_counts(scratch):
    async with serving(scratch) as (context, _):
        request, results = await pending_request(context), {}

        async def answer(decision):
            results[decision] = await give_answer(context, request, decision, "dashboard")

        async with trio.open_nursery() as nursery:
            nursery.start_soon(answer, "allow")
            nursery.start_soon(answer, "deny")
        kept = context.store.approvals.answer(request.id).decision
        assert results.pop(kept) is None
        assert list(results.values()) == [f"You had already said to {kept} it."]


async def test_an_answer_is_judged_by_the_request_as_it_is_when_its_turn_comes(scratch):
    async with serving(scratch) as (context, _):
        request = await pending_request(context)
        async with patient_transaction(context.store):
            context.store.approvals.save(request._replace(outcome="canceled"))

        assert await give_answer(context, request, "allow", "dashboard") == ALREADY_ENDED
        assert context.store.approvals.answer(request.id) is None


async def test_a_link_opened_by_many_at_once_signs_in_one(scratch):
    async with serving(scratch) as (context, _):
        async with patient_transaction(context.store):
            path, statuses = new_sign_in_path(context), []

        async def visit():
            async with client(context) as http:
                statuses.append((await http.get(path)).status_code)

        async with trio.open_nursery() as nursery:
            for _ in range(4):
                nursery.start_soon(visit)
        assert sorted(statuses) == [303, 410, 410, 410]


async def test_wrong_pairing_codes_sent_at_once_are_all_counted(scratch):
    async with serving(scratch) as (_, http):
        page, statuses = (await http.get("/devices")).text, []
        csrf = page.split('name="csrf" value="')[1].split('"')[0]

        async def guess():
            form = {"csrf": csrf, "code": "wrong"}
            statuses.append((await http.post("/devices/pair", data=form)).status_code)

        async with trio.open_nursery() as nursery:
            for _ in range(12):
                nursery.start_soon(guess)
        assert sorted(statuses) == [400] * 10 + [429] * 2

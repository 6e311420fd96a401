"""The gateway's copy of each machine's rules, and the orders that depend on it."""

import shutil
from pathlib import Path

import pytest
import trio
from msgspec import UNSET
from msgspec.structs import replace

from events.moments import to_iso
from events.policy import Policy
from events.wire.frames import RULES
from events.wire.reports import Ack, Hello, ListedRule, Resolution, RuleList
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.bridges.orders import Orders
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.conversation.endings import fate
from pagr.gateway.store.database import Store
from pagr.gateway.store.devices import Device
from pagr.gateway.store.history import Sought
from tests.samples import prompt
from tests.unit.chat_bench import Bench, Report

GOLDEN = Path(__file__).parents[1] / "golden"
RULE = ListedRule("3fa2000000", "allow", "uv run pytest")


@pytest.fixture
async def chat(nursery):
    bench = Bench(nursery, policy=Policy(guard_every_mode=True))
    bench.report(RuleList((RULE,), 1))
    return bench


def orders_for(chat, device_id="laptop"):
    return Orders(chat.context, Notary(chat.context), device_id)


def hello(*understands):
    return Hello("1", 1, "linux", (), (), (), (), Policy(), understands)


def test_the_releases_database_gains_them(tmp_path):
    released = next(GOLDEN.glob("release-*/desk/**/gateway.db"))
    store = Store.open(shutil.copy(released, tmp_path / "gateway.db"))
    device = store.devices.all()[0]
    assert store.rules.of(device.id) is None
    assert {request.rules for request in store.history.page(Sought(), 1 << 60, 100).requests} == {
        ()
    }
    store.rules.replace(device.id, RuleList((RULE,), 1))
    assert store.rules.of(device.id).rules == (RULE,)
    store.devices.revoke(device.id)
    assert store.rules.of(device.id) is store.rules.find(device.id, RULE.rule_id) is None
    store.close()


async def test_a_rules_answer_is_counted_and_named_but_not_texted(autojump_clock, chat):
    asked, gone = prompt(), ListedRule("0" * 10, "allow", "make")
    rules = (replace(RULE, uses=7), gone)
    chat.report(Resolution(asked.approval_id, "allowed", "rule", asked, rules=rules))
    await trio.sleep(60)
    assert chat.store.rules.of("laptop").rules == rules[:1] and chat.texts == []
    words = fate(chat.store.approvals.find(asked.approval_id))
    assert words == "✅ Allowed by your rules “uv run pytest …”, “make …”."


async def test_a_long_list_is_cut_to_the_newest(autojump_clock, chat):
    rules = tuple(ListedRule(f"{n:010x}", "deny", f"job-{n} " + "x" * 190) for n in range(200))
    chat.report(RuleList(rules, 10_000))
    said = await chat.exchange("rules")
    assert len(chat.texts) == 1 and "job-199" in said and "and 9,985 more" in said


@pytest.mark.parametrize("is_confirmed", [True, False])
async def test_removed_is_said_only_on_the_bridges_word(autojump_clock, chat, is_confirmed):
    assert await chat.exchange("forget 3fa2") == ""
    orders = orders_for(chat)
    removal = orders.take_new()[-1]
    if is_confirmed:
        orders.acknowledge(Ack(removal.command_id, "completed"))
    else:
        await trio.sleep(200)
        orders_for(chat).take_new()
    await trio.sleep(5)
    assert ("Removed the rule" if is_confirmed else "did not confirm") in chat.texts[-1]
    assert (chat.store.rules.find("laptop", RULE.rule_id) is None) == is_confirmed


async def test_the_new_guard_goes_only_to_a_bridge_that_has_said_it_knows_it(chat):
    orders = orders_for(chat)
    (first,) = orders.take_new()
    orders.note_understood((RULES,))
    orders.acknowledge(Ack(first.command_id, "completed"))
    (second,) = orders.take_new()
    assert (first.payload.guard_every_mode, second.payload.guard_every_mode) == (UNSET, True)


@pytest.mark.parametrize(
    ("was_told", "understands", "stays_on"),
    [((), (), True), ((), (RULES,), True), ((RULES,), (), True), ((RULES,), (RULES,), False)],
)
async def test_only_a_real_edit_turns_the_new_guard_off(chat, was_told, understands, stays_on):
    chat.store.devices.save(Device("own", "own", "key", True))
    chat.store.devices.mark_synced("own", chat.store.owner.revision(), was_told)
    reports = Reports(chat.context, "own")
    reports.take(Report(hello(*understands), to_iso(chat.ms)))
    reports.adopt_edited_policy(hello(*understands))
    assert chat.store.owner.settings().policy.guard_every_mode == stays_on

"""A removal from the dashboard that its machine does not carry out."""

import pytest
import trio

from events.wire.commands import ForgetProject
from events.wire.reports import Ack
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.bridges.orders import Orders
from pagr.gateway.bridges.reports import Reports
from tests.samples import PROJECT
from tests.unit.chat_bench import Bench


def removals(orders):
    return [body for body in orders.take_new() if isinstance(body, ForgetProject)]


def remove(chat, status, code, message=None):
    orders = Orders(chat.context, Notary(chat.context), "laptop")
    Reports(chat.context, "laptop").remove_project(PROJECT.project_id)
    (sent,) = removals(orders)
    orders.acknowledge(Ack(sent.command_id, status, code, message))
    return orders


@pytest.mark.parametrize("code", ["expired", "replayed"])
async def test_one_that_is_turned_away_stands_and_is_sent_again_later(
    nursery, autojump_clock, code
):
    chat = Bench(nursery)
    orders = remove(chat, "rejected", code)

    asked = await chat.shown()
    assert chat.store.approvals.find(asked.approval_id).cause == "removing"
    assert removals(orders) == []
    orders.presume_lost(orders.unacked())
    assert len(removals(orders)) == 1


async def test_one_that_fails_is_texted(nursery, autojump_clock):
    chat = Bench(nursery)
    remove(chat, "failed", "provider_error", "projects.json is locked")
    await trio.sleep(3)

    assert chat.holding("was not removed from Pagr. Its machine said: projects.json is locked.")
    assert chat.store.devices.removals("laptop") == {}

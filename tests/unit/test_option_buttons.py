"""A request's own options, as buttons in a chat."""

import trio
from msgspec.structs import replace

from events.moments import to_iso
from events.options import DENY, Option
from events.policy import Policy
from tests.samples import prompt
from tests.unit.chat_bench import Bench

ALWAYS = Option("always", "allow", "Always")


async def offer(chat, tier):
    times = {"requested_at": to_iso(chat.ms), "expires_at": to_iso(chat.ms + 600_000)}
    asked = replace(prompt(tier=tier), options=(ALWAYS, DENY), **times)
    chat.report(asked)
    await trio.sleep(3)
    return asked


async def test_each_option_is_a_button_that_passes_its_id_on(autojump_clock, nursery):
    chat = Bench(nursery)
    asked = await offer(chat, "B")
    assert list(chat.buttons) == ["Always", "Deny"] and len(chat.buttons["Always"]) <= 64
    assert "does not take that answer" in await chat.exchange("yes")
    await chat.exchange("", button=chat.buttons["Always"])
    assert chat.answer(asked).decision == "always"


async def test_one_that_allows_tier_c_needs_the_step_up(autojump_clock, nursery):
    chat = Bench(nursery, policy=Policy(high_risk_by_text=False))
    asked = await offer(chat, "C")
    assert "/approve/" in await chat.exchange("", button=chat.buttons["Always"])
    assert chat.answer(asked) is None

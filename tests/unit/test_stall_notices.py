"""A session that waits on Tier A is worth one notice, and no more."""

import pytest
import trio
from msgspec.structs import replace

from events.moments import to_iso
from events.policy import Policy
from tests.samples import prompt
from tests.unit.chat_bench import Bench

NOTICE = "is waiting on a low-risk"


@pytest.fixture
async def chat(nursery):
    return Bench(nursery)


def stall(chat, number, session="a"):
    times = {"requested_at": to_iso(chat.ms), "expires_at": to_iso(chat.ms + 600_000)}
    asked = replace(
        prompt(number, tier="A"), session_id="ses_" + session * 32, dialog_open=True, **times
    )
    chat.report(asked)
    return asked


async def test_it_waits_for_the_delay_and_comes_once_for_each_session(autojump_clock, chat):
    answered = stall(chat, 101)
    await trio.sleep(9)
    chat.end(answered, by="terminal")
    await trio.sleep(30)
    assert chat.texts == []

    stall(chat, 102)
    await trio.sleep(11)
    assert len(chat.holding(NOTICE)) == 1 and not chat.buttons
    chat.restart()
    stall(chat, 103)
    stall(chat, 104, "b")
    await trio.sleep(700)
    assert len(chat.texts) == len(chat.holding(NOTICE)) == 2


async def test_one_that_could_not_be_sent_is_tried_again(autojump_clock, chat):
    chat.is_down = True
    stall(chat, 101)
    await trio.sleep(60)
    chat.is_down = False
    await trio.sleep(60)
    assert len(chat.holding(NOTICE)) == 1


@pytest.mark.parametrize("quoted", [None, "2"])
@pytest.mark.parametrize("seconds", [15, 400])
async def test_a_yes_to_it_decides_no_request(autojump_clock, chat, quoted, seconds):
    other, stalled = await chat.shown(), stall(chat, 101)
    await trio.sleep(seconds)
    assert "Which one?" in await chat.exchange("yes", reply_to=quoted)
    assert chat.answer(other) is chat.answer(stalled) is None


async def test_it_does_not_recommend_what_is_already_on(autojump_clock, nursery):
    chat = Bench(nursery, policy=Policy(smart_approvals_tier_a=True))
    stall(chat, 101)
    await trio.sleep(11)
    assert "Smart approvals are on, but did not apply" in chat.texts[0]

"""A deny counts however much follows it, and its reason is cut to fit the wire."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from events.masking import mask_secrets
from events.text import utf16_length, visible
from pagr.gateway.conversation.replies import read_reply
from tests.unit.chat_bench import Bench

SECRET = "ghp_" + "a1B2c3D4e5" * 4


@pytest.fixture
async def chat(nursery):
    return Bench(nursery)


@pytest.mark.parametrize("filler", ["x", "yes ", "1. ", "go ahead, ", "\u0301\u0316", " no", "!"])
@pytest.mark.parametrize("count", [600, 500_000])
def test_a_no_and_any_amount_more_denies(filler, count):
    assert read_reply("no 2, " + filler * count)[:2] == ("deny", 2)


@given(
    st.sampled_from(["yes", "yes,", "ok 1", "👍", "1"]),
    st.text("yes1 ,.!👍", min_size=1, max_size=4),
)
def test_a_long_message_never_allows(opening, filler):
    text = f"{opening} {filler * 600} yes"
    assert read_reply(text).intent == "unclear"


@pytest.mark.parametrize(
    "reason",
    [
        "x" * 501,
        "😀" * 300,
        "a\u202e" * 200,
        "token=a " * 60,
        *("x" * pad + " token=abcd and so on" * 3 for pad in range(484, 494)),
        "x" * 485 + f" {SECRET} " + "y" * 100,
    ],
    ids=lambda reason: f"{reason[:2]!a}-{len(reason)}",
)
async def test_the_reason_fits_after_the_bridge_has_masked_and_escaped_it(
    autojump_clock, chat, reason
):
    asked = await chat.shown()
    said = await chat.exchange(f"no, {reason}")
    answer = chat.answer(asked)
    assert answer.decision == "deny" and answer.message[0] == reason[0]
    assert 480 < utf16_length(visible(mask_secrets(answer.message))) <= 500
    assert len(answer.message) <= 500 and "ghp_" not in answer.message + said
    assert "cut" in said


async def test_a_reason_that_just_fits_is_whole(autojump_clock, chat):
    asked = await chat.shown()
    assert await chat.exchange("no, " + "x" * 500) == ""
    assert chat.answer(asked).message == "x" * 500


async def test_the_cut_is_told_after_which_one_and_while_offline(autojump_clock, chat):
    _, second = await chat.shown(), await chat.shown()
    assert "Which one?" in await chat.exchange("no, " + "x" * 600)
    del chat.context.online["laptop"]
    said = await chat.exchange("2")
    assert "offline" in said and "cut" in said
    assert chat.answer(second).message == "x" * 499 + "…"


async def test_by_sms_a_long_reason_is_dropped_like_any_other(nursery, autojump_clock):
    chat = Bench(nursery, sender_can_be_forged=True)
    asked = await chat.shown()
    said = await chat.exchange("no, " + "x" * 600)
    assert "not given a reason" in said and "cut" not in said
    assert chat.answer(asked)[2:6] == ("deny", "text", "chat", None)

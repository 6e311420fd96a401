"""What a channel sends first when there is more to say than its pace allows."""

import re

import pytest
import trio

from events.policy import Policy
from events.wire.reports import MachineState
from pagr.gateway.chat.sender import Sender
from pagr.gateway.conversation.wording import plain
from tests.unit.chat_bench import Bench

PROMPT, SUMMARY = "🔐", "The dashboard has them all"


@pytest.fixture
async def chat(nursery):
    return Bench(nursery)


def burst(chat, count=200, seconds=30, **options):
    return [chat.ask("BC"[n % 20 == 19], seconds, **options) for n in range(count)]


async def test_forty_stray_messages_get_one_answer_and_hold_up_no_prompt(autojump_clock, chat):
    for number in range(40):
        chat.say(f"hello {number}")
    await trio.sleep(0.5)
    chat.ask(seconds=30)
    await trio.sleep(60)
    assert [PROMPT in text for text in chat.texts] == [False, True]


async def test_chatter_that_never_stops_holds_up_no_prompt(autojump_clock, chat):
    burst(chat, 10)
    for _ in range(100):
        chat.say("yes")
        chat.say("status")
        await trio.sleep(0.25)
    assert len(chat.holding(PROMPT)) == 10


async def test_a_prompt_goes_before_news_and_no_news_is_lost(autojump_clock, chat):
    for number in (*range(40), 39, 39):
        chat.context.tell("chat", plain(f"news {number}"))
    burst(chat, 3)
    await trio.sleep(60)
    assert all(PROMPT in text for text in chat.texts[:3])
    assert chat.texts[3:] == [f"news {number}" for number in range(40)]


async def test_only_the_newest_answer_of_a_kind_is_sent(autojump_clock, chat):
    for text in ("away", "status", "?", "back", "status", "?") * 5:
        chat.say(text)
    await trio.sleep(60)
    assert [text[:7] for text in chat.texts] == ["Welcome", "Nothing", "Reply a"]


@pytest.mark.parametrize("text", ["status", "hello", "yes"])
async def test_an_answer_that_a_prompt_overtook_is_still_true(autojump_clock, chat, text):
    chat.say("?")
    await trio.sleep(0.1)
    chat.say(text)
    await trio.sleep(0.1)
    asked = chat.ask()
    await trio.sleep(5)
    _, first, second = chat.texts
    assert PROMPT in first and "Waiting for an answer:\n#1 checkout-api: job-1" in second
    assert chat.answer(asked) is None


async def test_a_list_in_parts_does_not_change_between_them(nursery, autojump_clock):
    chat = Bench(nursery, max_size=400)
    asked = burst(chat, 8, 600, preview="x" * 80)
    await trio.sleep(20)
    chat.say("status")
    await trio.sleep(0.5)
    for each in asked:
        chat.end(each, "allowed", "terminal")
    await trio.sleep(20)
    assert re.findall(r"#(\d) ", "".join(chat.texts[8:])) == list("12345678")


async def test_a_question_that_was_answered_before_it_went_is_not_asked(autojump_clock, chat):
    await chat.shown(), await chat.shown()
    chat.say("yes")
    assert await chat.exchange("yes 2") == ""


@pytest.mark.parametrize(
    ("text", "needed", "seconds"),
    [("yes 1", "signed link", 2), ("yes", "Which one?", 2), ("status", "Waiting for", 6)],
)
async def test_a_burst_starves_no_answer(nursery, autojump_clock, text, needed, seconds):
    chat = Bench(nursery, policy=Policy(high_risk_by_text=False))
    for _ in range(200):
        chat.ask("C")
    await trio.sleep(20.5)
    chat.say(text)
    await trio.sleep(seconds)
    assert len(chat.holding(needed)) == 1


@pytest.mark.parametrize(
    ("pace", "seconds"), [({}, 30), ({"seconds_each": 5, "burst": 30}, 600), ({}, 600)]
)
async def test_a_burst_gets_one_summary_that_comes_true(nursery, autojump_clock, pace, seconds):
    chat = Bench(nursery, **pace)
    burst(chat, seconds=seconds)
    await trio.sleep(6)
    (summary,) = chat.holding(SUMMARY)
    assert "200 requests are waiting, 10 of them Tier C" in summary
    assert "http://127.0.0.1:4242" in summary
    await trio.sleep(10)
    chat.restart()
    await trio.sleep(1000)
    assert chat.holding(SUMMARY) == [summary]
    forecast = re.search(r"About (\d+) will expire", summary)
    untexted = 200 - len(chat.holding(PROMPT))
    slack = pace.get("burst", 1)  # A restart forgets how much of the pace was spent.
    assert 0 <= int(forecast[1] if forecast else 0) - untexted <= slack + 1
    assert len(chat.holding("Tier C ·")) == 10


async def test_a_burst_that_takes_a_while_to_arrive_is_counted_whole(autojump_clock, chat):
    for _ in range(200):
        chat.ask()
        await trio.sleep(0.03)
    await trio.sleep(700)
    assert ["200 requests" in text for text in chat.holding(SUMMARY)] == [True]


async def test_a_burst_that_the_channel_keeps_up_with_gets_none(autojump_clock, chat):
    burst(chat, 20)
    await trio.sleep(200)
    assert len(chat.texts) == len(chat.holding(PROMPT)) == 20


async def test_what_expired_while_the_service_was_down_is_told_once(autojump_clock, chat):
    chat.is_down = True
    answered, *_ = burst(chat, 4)
    chat.end(answered, "allowed", "terminal")
    await trio.sleep(100)
    chat.is_down = False
    await trio.sleep(1000)
    (summary,) = chat.texts
    assert "3 requests expired before" in summary and "waiting" not in summary


async def test_a_second_burst_is_told_too(autojump_clock, chat):
    burst(chat)
    await trio.sleep(40)
    told = len(chat.holding(PROMPT))
    burst(chat, 100)
    await trio.sleep(1000)
    _, second = chat.holding(SUMMARY)
    assert f"{100 - len(chat.holding(PROMPT)) + told} requests expired before" in second


@pytest.mark.parametrize("text", ["yes", "yes checkout-api", "yes 150", "approve all"])
@pytest.mark.parametrize("reply_to", [None, "2"])
async def test_a_yes_after_a_summary_approves_nothing(nursery, autojump_clock, text, reply_to):
    chat = Bench(nursery, 5)
    asked = burst(chat, seconds=600)
    await trio.sleep(6)
    assert [SUMMARY in sent for sent in chat.texts] == [False, True]
    chat.say(text, reply_to=reply_to)
    await trio.sleep(60)
    assert not any(map(chat.answer, asked))
    assert chat.holding("cannot be sure that your reply was for this one") or chat.holding(
        "Nothing was done."
    )
    await chat.exchange("yes 20")
    assert chat.answer(asked[19]).decision == "allow"


async def test_a_bare_yes_counts_again_once_the_burst_is_over(autojump_clock, chat):
    burst(chat)
    await trio.sleep(200)
    asked = await chat.shown()
    await chat.exchange("yes")
    assert chat.answer(asked).decision == "allow"


async def test_a_prompt_that_ends_as_its_turn_comes_is_not_sent(autojump_clock, chat):
    """Nothing would ever take its buttons away."""
    sender = Sender(chat.context, "chat", chat)
    chat.is_down = True  # The bench's own sender backs off meanwhile.
    asked = chat.ask()
    await trio.sleep(0.1)
    chat.is_down = False
    async with trio.open_nursery() as nursery, sender.in_flight:
        nursery.start_soon(sender.send_next)
        await trio.sleep(0.1)
        chat.end(asked, "denied", "terminal")
    assert chat.texts == []


@pytest.mark.parametrize("typing", [True, False])
async def test_only_a_channel_that_takes_text_is_told_what_to_type(nursery, autojump_clock, typing):
    chat = Bench(nursery, takes_typed_replies=typing)
    burst(chat)
    await trio.sleep(20)
    [summary] = [text for text in chat.texts if SUMMARY in text]
    assert ("approve NUMBER" in summary) == typing


async def test_a_prompt_that_waits_for_its_edit_costs_no_query(autojump_clock, nursery):
    chat, queries = Bench(nursery, can_edit=True), []
    await chat.shown()
    chat.store.connections.writer.set_trace_callback(queries.append)
    await trio.sleep(500)
    assert (queries, chat.edits) == ([], {})
    await trio.sleep(110)
    assert list(chat.edits) == ["1"]


async def test_a_machine_that_only_says_its_state_wakes_no_sender(autojump_clock, chat):
    await trio.sleep(1)
    chat.report(MachineState(working=True))
    queries = []
    chat.store.connections.writer.set_trace_callback(queries.append)
    await trio.sleep(1)
    assert queries == []


@pytest.mark.parametrize("late", ["yes", "yes 1", "no 2"])
async def test_a_late_reply_leaves_its_request_in_doubt(autojump_clock, chat, late):
    for _ in range(2):
        await chat.shown(seconds=10)
    await trio.sleep(15)
    assert "had already ended" in await chat.exchange(late)
    asked = await chat.shown()
    await trio.sleep(5)

    await chat.exchange("yes")

    assert chat.answer(asked) is None and chat.holding("#1 has just ended.\n#2 has just ended.")

"""A reply that does nothing says so first, and a bare "stop" turns to the runs."""

import pytest
import trio

from pagr.gateway.conversation import wording
from tests.unit.chat_bench import SITE, Bench

NOTHING = "Nothing was done."


@pytest.fixture
async def chat(nursery):
    return Bench(nursery)


@pytest.mark.parametrize("text", ["yes", "no", "stop", "yes 1", "yes 7", "1", "hello"])
@pytest.mark.parametrize("has_history", [False, True])
async def test_with_nothing_waiting(autojump_clock, chat, text, has_history):
    if has_history:
        chat.end(await chat.shown())
    said = await chat.exchange(text)
    assert said.startswith(NOTHING) and "✅" not in said


@pytest.mark.parametrize("label", ["Approve", "Deny"])
async def test_a_second_press(autojump_clock, chat, label):
    asked = await chat.shown()
    await chat.exchange("yes")
    said = await chat.exchange("", button=chat.buttons[label])
    assert said.startswith(NOTHING) and "already said to approve #1" in said
    chat.end(asked)
    await trio.sleep(2)
    assert chat.texts[-1].startswith("✅ Approved.")
    said = await chat.exchange("", button=chat.buttons[label])
    assert said.startswith(NOTHING) and "earlier outcome: Approved." in said


async def test_a_press_on_a_prompt_that_is_forgotten(autojump_clock, chat):
    asked = await chat.shown()
    chat.store.outbox.clear("chat")
    assert (await chat.exchange("", button=chat.buttons["Approve"])).startswith(NOTHING)
    assert chat.answer(asked) is None


@pytest.mark.parametrize("text", ["yes", "no"])
@pytest.mark.parametrize(
    "ending", [("allowed", "terminal"), ("timed_out", "timeout"), ("denied", "fault")]
)
async def test_an_answer_that_lost_the_race(autojump_clock, chat, text, ending):
    asked = await chat.shown()
    await chat.exchange(text)
    chat.end(asked, *ending)
    await trio.sleep(2)
    assert chat.texts[-1].startswith(NOTHING) and "came too late" in chat.texts[-1]


async def test_an_answer_that_its_machine_refused(autojump_clock, chat):
    request = chat.store.approvals.find(chat.ask().approval_id)
    assert wording.refused(request, "expired")[0].text.startswith(NOTHING)


@pytest.mark.parametrize("text", ["yes", "hello", "status"])
async def test_what_was_not_texted_is_not_called_nothing(autojump_clock, chat, text):
    chat.ask("A")
    said = await chat.exchange(text)
    assert "1 not texted here" in said and "Nothing is waiting" not in said


@pytest.mark.parametrize("stop", ["stop", "Stop!", "/stop", "stop it", "please stop"])
@pytest.mark.parametrize("answer", ["yes", "stop", "Yes, stop it", "stop checkout-api"])
async def test_a_bare_stop_offers_to_stop_the_one_run(autojump_clock, chat, stop, answer):
    chat.end(await chat.shown())
    run = chat.run()
    offer = await chat.exchange(stop)
    assert offer.startswith(NOTHING) and "Stop Claude Code on checkout-api?" in offer
    assert chat.stopped() == []
    await chat.exchange(answer)
    assert chat.stopped() == [run]


@pytest.mark.parametrize("answer", ["no", "never mind", "don't stop", "yes if it is stuck"])
async def test_the_offer_can_be_declined(autojump_clock, chat, answer):
    chat.run()
    await chat.exchange("stop")
    assert (await chat.exchange(answer)).startswith(NOTHING)
    asked = await chat.shown()
    await chat.exchange("yes")
    assert (chat.answer(asked).decision, chat.stopped()) == ("allow", [])


async def test_with_several_runs_it_asks_which(autojump_clock, chat):
    _, site = chat.run(), chat.run(SITE)
    question = await chat.exchange("stop")
    assert question.startswith(NOTHING) and "1. checkout-api" in question and "2. site" in question
    asked = [await chat.shown(), await chat.shown()]
    await chat.exchange("2")
    assert chat.stopped() == [site] and not any(map(chat.answer, asked))


@pytest.mark.parametrize("answer", ["yes", "no", "stop", "yes checkout-api", "1", "do it"])
async def test_once_a_request_has_come_a_bare_answer_does_neither(autojump_clock, chat, answer):
    chat.run()
    await chat.exchange("stop")
    asked = await chat.shown()
    for text in (answer, "yes"):
        said = await chat.exchange(text)
        assert said.startswith(NOTHING) and '"stop checkout-api"' in said and "#1 " in said
    assert (chat.answer(asked), chat.stopped()) == (None, [])


@pytest.mark.parametrize("way", ["number", "quote", "button"])
async def test_a_request_that_is_named_is_answered_and_the_offer_stands(autojump_clock, chat, way):
    chat.run()
    await chat.exchange("stop")
    first = await chat.shown()
    fields = {"quote": {"reply_to": "2"}, "button": {"button": chat.buttons["Approve"]}}
    await chat.exchange("yes 1" if way == "number" else "yes", **fields.get(way, {}))
    assert chat.answer(first).decision == "allow"
    chat.end(first)
    second = await chat.shown()
    assert (await chat.exchange("yes")).startswith(NOTHING)
    assert (chat.answer(second), chat.stopped()) == (None, [])


async def test_a_yes_for_a_request_that_came_and_went_stops_no_run(autojump_clock, chat):
    run = chat.run()
    await chat.exchange("stop")
    chat.end(await chat.shown(), "allowed", "terminal")
    assert (await chat.exchange("yes")).startswith(NOTHING)
    assert "Stop Claude Code" in await chat.exchange("stop") and chat.stopped() == []
    await chat.exchange("yes")
    assert chat.stopped() == [run]


async def test_an_old_offer_takes_one_yes_and_says_so(autojump_clock, chat):
    chat.run()
    await chat.exchange("stop")
    await trio.sleep(3600)
    asked = await chat.shown()
    assert (await chat.exchange("yes")).startswith(NOTHING)
    assert (chat.answer(asked), chat.stopped()) == (None, [])
    await chat.exchange("yes")
    assert chat.answer(asked).decision == "allow"


async def test_the_offer_is_for_one_run_and_not_its_successor(autojump_clock, chat):
    chat.run()
    await chat.exchange("stop")
    chat.run(status="completed")
    chat.run(mark="2")
    assert "already ended" in await chat.exchange("yes")
    assert chat.stopped() == []


@pytest.mark.parametrize("earlier", [[], ["stop it"]])
async def test_an_sms_opt_out_neither_makes_nor_takes_an_offer(autojump_clock, chat, earlier):
    chat.run()
    for text in earlier:
        await chat.exchange(text)
    assert await chat.exchange("STOP", consent="out") == ""
    assert "approved nothing" in await chat.exchange("YES", consent="in")
    asked = await chat.shown()
    await chat.exchange("YES", consent="in")
    assert (chat.answer(asked).decision, chat.stopped()) == ("allow", [])


async def test_an_offer_ends_with_its_run(autojump_clock, chat):
    chat.run()
    await chat.exchange("stop")
    asked = await chat.shown()
    chat.run(status="failed")
    assert "you can answer it now" in await chat.exchange("yes") and not chat.answer(asked)
    await chat.exchange("no")
    assert chat.answer(asked).decision == "deny"

"""Questions, plans and expiries in a chat, where timing matters: on trio's clock, with a store."""

import pytest
import trio
from msgspec.structs import replace

from actors.wakeup import Wakeup
from events.inquiries import Choice, Plan, Question, Questions, Selection
from events.moments import Moment, to_iso
from events.options import ANSWER
from events.wire.reports import Resolution, SessionEvent
from pagr.gateway.context import Context
from tests.unit.chat_bench import Bench

STORE = Question("Which store?", (Choice("SQLite"), Choice("Postgres")))
CACHE = Question("Which cache?", (Choice("None"), Choice("Redis")))
TWO = {"inquiry": Questions((STORE, CACHE)), "options": (ANSWER,)}
PLAN = Plan("1. Add the table\n2. Fill it", "it will ask before each edit")
UNREAD = Plan(withheld="no_consent")
HOURS = 3600


@pytest.fixture
async def chat(nursery):
    return Bench(nursery, can_edit=True)


def change(chat, **settings):
    chat.store.owner.save_settings(replace(chat.store.owner.settings(), **settings))
    chat.context.outbox_changed.notify()


async def test_a_reply_that_is_sent_twice_answers_one_question(chat, autojump_clock):
    asked = await chat.shown(**TWO)
    chat.say("b")
    chat.say("b")
    await trio.sleep(1.5)
    assert "Which cache?" in chat.texts[1]
    chat.say("b")
    await trio.sleep(10)
    assert chat.answer(asked) is None
    assert "The answer: Postgres" in chat.edits["1"]

    chat.restart()
    await chat.exchange("b")
    assert chat.answer(asked).selections == (Selection((1,)), Selection((1,)))


async def test_an_announcement_that_its_words_overtake_is_not_the_plan(chat, autojump_clock):
    chat.seconds_to_send = 4
    asked = chat.ask(inquiry=UNREAD)
    await trio.sleep(1)
    chat.report(replace(asked, inquiry=PLAN))
    await trio.sleep(4)
    chat.say("yes 1")
    await trio.sleep(20)
    assert "is waiting on a plan" in chat.texts[0] and "Add the table" in chat.texts[1]
    assert chat.answer(asked) is None

    await chat.exchange("yes")
    assert chat.answer(asked).decision == "allow"


async def test_stored_words_outlast_copies_without_them(chat, autojump_clock):
    change(chat, send_questions=True)
    asked = await chat.shown(inquiry=UNREAD)
    assert chat.texts == []
    for copy in (PLAN, UNREAD, Plan("Something else")):
        chat.report(replace(asked, inquiry=copy))
        await trio.sleep(3)
    chat.end(asked)
    await trio.sleep(3)
    assert len(chat.texts) == 1
    assert "Add the table" in chat.edits["1"] and chat.edits["1"].endswith("✅ Approved.")


async def test_a_long_plan_takes_no_answer_before_its_last_part(nursery, autojump_clock):
    chat = Bench(nursery, seconds_each=10, max_size=640)
    asked = await chat.shown(inquiry=Plan("A step.\n" * 200))
    for early in ("yes", "yes 1"):
        await chat.exchange(early)
    await trio.sleep(100)
    assert chat.answer(asked) is None
    await chat.exchange("yes")
    assert chat.answer(asked).decision == "allow"


async def test_an_announcement_makes_a_yes_ambiguous_only_briefly(chat, autojump_clock):
    approval = await chat.shown()
    await chat.shown(inquiry=UNREAD)
    assert "Which one?" in await chat.exchange("yes")
    assert "#2 checkout-api is waiting on a plan" in await chat.exchange("status")
    await trio.sleep(30)
    await chat.exchange("yes")
    assert chat.answer(approval).decision == "allow"


async def test_what_expired_is_told_once_when_the_person_writes(chat, autojump_clock):
    await chat.shown(seconds=60)
    await chat.shown(seconds=60, **TWO)
    await trio.sleep(2 * HOURS)
    assert len(chat.texts) == 2 and "nothing was chosen" in chat.edits["2"]
    said = await chat.exchange("status")
    assert "2 requests expired" in said and "job-1" in said and "Which store?" in said
    assert "expired" not in await chat.exchange("status")


async def test_what_expired_is_told_once_when_the_person_is_back_at_the_desk(chat, autojump_clock):
    change(chat, away=True)
    await chat.shown(seconds=60)
    await trio.sleep(HOURS)
    change(chat, away=False)
    await trio.sleep(5)
    assert len(chat.holding("1 request expired")) == 1
    await chat.exchange("status")
    assert len(chat.holding("1 request expired")) == 1


async def test_a_prompt_keeps_its_number_and_is_answered_after_eleven_hours(
    nursery, autojump_clock
):
    chat = Bench(nursery)
    asked = await chat.shown(seconds=12 * HOURS)
    for _ in range(110):
        chat.end(await chat.shown(), by="terminal")
        await trio.sleep(360)
    for batch in chat.store.pruning.batches(chat.ms, chat.ms):
        batch()
    assert len(chat.holding("#1 ·")) == 1
    await chat.exchange("yes")
    assert chat.answer(asked).decision == "allow"


async def test_a_yes_below_a_closing_message_approves_no_earlier_prompt(chat, autojump_clock):
    change(chat, away=True)
    asked = await chat.shown("C")
    words, at = "Shall I open the PR?", to_iso(chat.ms)
    chat.report(SessionEvent(asked.session_id, asked.project_id, "claude", "completed", words, at))
    await trio.sleep(200)
    told = await chat.exchange("yes")
    assert "Which one?" in told and "must quote its message" in told
    assert chat.answer(asked) is None
    await chat.exchange("1")
    chat.end(asked)

    later = await chat.shown()
    await chat.exchange("yes")
    assert chat.answer(asked).decision == chat.answer(later).decision == "allow"


async def test_a_repeat_does_not_answer_the_next_request_s_question(chat, autojump_clock):
    first = await chat.shown(inquiry=Questions((STORE,)), options=(ANSWER,))
    await chat.exchange("a")
    given = {"decided_by": "text", "delivery": "confirmed", "selections": (Selection((0,)),)}
    chat.report(Resolution(first.approval_id, "allowed", request=first, **given))
    second = chat.ask(inquiry=Questions((CACHE,)), options=(ANSWER,))
    await trio.sleep(2.5)
    assert "your last answer again" in await chat.exchange("a")
    assert chat.answer(second) is None


async def test_words_that_are_put_another_way_answer_one_question(chat, autojump_clock):
    asked = await chat.shown(**TWO)
    chat.say("1 use duckdb")
    await trio.sleep(1.5)
    assert "your last answer again" in await chat.exchange("1 use duckdb please")
    assert chat.answer(asked) is None


async def test_a_hasty_correction_does_not_answer_the_next_question(chat, autojump_clock):
    asked = await chat.shown(**TWO)
    chat.say("a")
    await trio.sleep(1.5)
    assert "or a correction" in await chat.exchange("b")
    assert chat.answer(asked) is None

    await chat.exchange("b")
    assert chat.answer(asked).selections == (Selection((0,)), Selection((1,)))


async def test_a_question_s_number_is_not_taken_for_one_of_its_labels(chat, autojump_clock):
    sizes = Question("Which sizes?", tuple(map(Choice, "123")), takes_several=True)
    asked = await chat.shown(inquiry=Questions((sizes,)), options=(ANSWER,))
    assert "Which one?" in await chat.exchange("1 3")

    await chat.exchange("#1 3")
    assert chat.answer(asked).selections == (Selection((2,)),)


async def test_words_dated_like_the_next_question_do_not_answer_it(chat, autojump_clock):
    asked = await chat.shown(**TWO)
    await chat.exchange("a")
    (second,) = chat.store.outbox.questions("chat", 0)
    chat.say("#1 use duckdb", service_ms=second.service_ms)
    await trio.sleep(5)
    assert chat.answer(asked) is None and chat.holding("too soon to be for question 2")


async def test_late_labels_are_not_taken_for_another_question_s_number(chat, autojump_clock):
    sizes = Question("Which sizes?", tuple(map(Choice, "123")), takes_several=True)
    chat.end(await chat.shown(inquiry=Questions((sizes,)), options=(ANSWER,)), by="terminal")
    asked = await chat.shown(inquiry=Questions((STORE,)), options=(ANSWER,))

    assert "Which one?" in await chat.exchange("2, 3")
    assert chat.answer(asked) is None


@pytest.mark.parametrize("text", ["1 c", "1 3", "1, 2"])
async def test_a_choice_for_a_question_long_ended_is_not_another_s_labels(
    chat, autojump_clock, text
):
    chat.end(await chat.shown(inquiry=Questions((STORE,)), options=(ANSWER,)), by="terminal")
    await trio.sleep(2 * HOURS)
    sizes = Question("Which sizes?", tuple(map(Choice, "123")), takes_several=True)
    asked = await chat.shown(inquiry=Questions((sizes,)), options=(ANSWER,))
    assert "#2" in chat.texts[-1]

    assert "Which one?" in await chat.exchange(text)
    assert chat.answer(asked) is None
    await chat.exchange("#2 1, 3")
    assert chat.answer(asked).selections == (Selection((0, 2)),)


async def test_a_late_number_for_which_one_is_not_a_label(chat, autojump_clock):
    first, second = await chat.shown(), await chat.shown()
    assert "Which one?" in await chat.exchange("yes")
    for code, request in enumerate((first, second), 1):
        chat.say(f"no {code}")
        await trio.sleep(5)
        chat.end(request, by="text")
    await trio.sleep(30)
    sizes = Question("Which size?", tuple(map(Choice, "123")))
    asked = await chat.shown(inquiry=Questions((sizes,)), options=(ANSWER,))

    assert "Which one?" in await chat.exchange("2")
    assert chat.answer(asked) is None


async def test_a_clock_set_back_does_not_make_an_expired_prompt_due_again(chat, autojump_clock):
    chat.is_down = True
    chat.ask(seconds=30)
    asked_ms = chat.ms
    await trio.sleep(31)

    outbox = chat.store.outbox
    assert outbox.missed("chat")
    assert outbox.next_prompt("chat", asked_ms + 20_000, undelayed=True) is None
    assert outbox.queue("chat", asked_ms + 20_000, undelayed=True) == []


async def test_a_prompt_that_ends_after_the_clock_is_set_back_stays_in_doubt(chat, autojump_clock):
    first = await chat.shown()
    chat.now = lambda: Moment(chat.ms - 1000 * HOURS, chat.ms - 1000 * HOURS, "next boot")
    chat.context = Context(chat.store, chat, chat.context.entropy, 4242)
    chat.context.online["laptop"] = Wakeup()
    chat.restart()
    chat.end(first, by="terminal")
    second = await chat.shown()

    assert "Which one?" in await chat.exchange("yes")
    assert chat.answer(second) is None

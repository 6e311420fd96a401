"""Questions, plans and carrying on, with the races and faults that the real CLI cannot show."""

import pytest
import trio

from actors.transport.port import CannotContinue
from events.inquiries import Choice, Plan, Question, Selection
from pagr.agents.codex.modes import ThreadSettings
from pagr.agents.codex.user_input import METHOD
from pagr.agents.inputs import decode
from tests.unit.codex.bench import THREAD, Bridge, FakeAppServer, settle

OPTIONS = [{"label": "SQLite", "description": "Small"}, {"label": "Postgres"}]
QUESTIONS = [
    {"id": "db", "header": "DB", "question": "Which?", "options": OPTIONS},
    {"id": "name", "question": "Named?", "isOther": True, "options": OPTIONS},
]
ANSWERS = (Selection((1,)), Selection(words="orders"))
PLAN = {"type": "plan", "text": "1. Edit"}
WORDS = {"type": "agentMessage", "text": "Shall I?"}


@pytest.fixture
def clock(autojump_clock):
    return autojump_clock


@pytest.fixture
def codex():
    return FakeAppServer()


@pytest.fixture
async def bridge(nursery, codex):
    bridge = Bridge(nursery, codex)
    await bridge.start()
    return bridge


@pytest.fixture
async def asked(bridge, codex):
    codex.ask(METHOD, questions=QUESTIONS)
    await settle()


@pytest.fixture
async def planned(bridge, codex):
    codex.take_turn("turn-1", PLAN, WORDS)
    await settle()


@pytest.fixture
async def finished(bridge, codex):
    codex.take_turn("turn-1", WORDS)
    await settle()


def said(codex):
    return [turn["input"][0]["text"] for turn in codex.started]


# Questions.


async def test_each_question_gets_its_own_answer(clock, bridge, codex, asked):
    choices = Choice("SQLite", "Small"), Choice("Postgres")
    assert bridge.asks[0].action.questions == (
        Question("Which?", choices, "DB", takes_words=False),
        Question("Named?", choices),
    )

    bridge.text("allow", option="answer", selections=ANSWERS)
    await settle()

    answers = {"db": {"answers": ["Postgres"]}, "name": {"answers": ["orders"]}}
    assert codex.answers == [{"id": 0, "result": {"answers": answers}}]
    assert bridge.tags == ["requested", "decided", "delivered"]


async def test_a_secret_question_is_marked(clock, bridge, codex):
    codex.ask(METHOD, questions=[{"id": "key", "question": "Key?", "isSecret": True}])
    await settle()
    assert bridge.asks[0].action.questions == (Question("Key?", is_secret=True),)


async def test_questions_that_share_an_id_are_left_alone(clock, bridge, codex):
    codex.ask(METHOD, questions=[QUESTIONS[0]] * 2)
    await settle()
    assert bridge.asks == codex.answers == []


async def test_a_question_loses_to_the_terminal(clock, bridge, codex, asked):
    codex.resolve(0)
    await trio.sleep(10)
    bridge.text("allow", option="answer", selections=ANSWERS)
    await settle()

    assert codex.answers == []
    assert bridge.endings() == [("canceled", "terminal")]


async def test_an_expired_question_keeps_its_dialog(clock, bridge, codex, asked):
    bridge.expire()
    await settle()
    codex.hang_up()  # Joining again replays the request.
    await trio.sleep(10)

    assert codex.answers == [] and codex.pending
    assert bridge.tags == ["requested", "expired"]


async def test_a_question_outlasts_a_crash(clock, bridge, codex, asked):
    bridge.crash()
    await bridge.start()
    bridge.text("allow", option="answer", selections=ANSWERS)
    await settle()
    assert len(codex.answers) == 1


# Plans.


async def test_a_yes_starts_the_turn_that_the_terminal_would(clock, bridge, codex, planned):
    assert bridge.asks[0].action == Plan("1. Edit", "it will ask before each edit")
    assert bridge.closings == [None]

    bridge.text("allow")
    await settle()

    (turn,) = codex.started
    settings = {"model": "their-model", "reasoning_effort": "high", "developer_instructions": None}
    assert turn == {
        "threadId": THREAD,
        "input": [{"type": "text", "text": "Implement the plan."}],
        "collaborationMode": {"mode": "default", "settings": settings},
    }
    assert bridge.tags == ["requested", "decided", "delivered"]
    assert not codex.subscribed


@pytest.mark.parametrize("words", ["add tests", "They said: no", None])
async def test_a_no_sends_only_the_persons_words_and_no_mode(clock, bridge, codex, planned, words):
    bridge.text("deny", message=words)
    await settle()

    assert said(codex) == ([words] if words else [])
    assert all("collaborationMode" not in turn for turn in codex.started)
    assert bridge.endings() == [("denied", "text")]


@pytest.mark.parametrize("status", ["active", "notLoaded"])
async def test_a_plan_closes_once_its_thread_moves(clock, bridge, codex, planned, status):
    codex.set_status({"type": status})
    await settle()
    bridge.text("allow")
    await settle()

    assert codex.started == []
    assert bridge.endings() == [("canceled", "terminal")]


@pytest.mark.parametrize("decision", ["allow", "deny"])
@pytest.mark.parametrize("change", ["busy", "turn", "mode", "policy"])
async def test_the_thread_is_checked_again_before_sending(
    clock, bridge, codex, planned, change, decision
):
    if change == "busy":
        codex.status = {"type": "active"}
    elif change == "turn":
        codex.turn = {"id": "turn-2", "status": "completed", "items": ()}
    elif change == "mode":
        codex.settings["collaborationMode"] = {"mode": "default"}
    else:
        codex.settings["approvalPolicy"] = "never"

    bridge.text(decision, message="add tests")
    await settle()

    assert codex.started == []
    assert bridge.endings() == [("canceled", "terminal")]


@pytest.mark.parametrize(("text", "is_open"), [("1. Edit\n", False), ("Another plan", True)])
async def test_a_fresh_thread_closes_its_own_plan(
    clock, bridge, codex, planned, tmp_path, text, is_open
):
    path = tmp_path / "approved-plan.md"
    path.write_text(text)
    codex.preview = f"Read the approved plan at {path} and implement it."
    clock.autojump_threshold = 0.2  # The file is read in a thread.

    codex.emit({"method": "thread/started", "params": {"thread": {"id": "thread-2"}}})
    await trio.sleep(1)

    assert bool(bridge.book.pending()) == is_open


async def test_silence_starts_nothing_even_after_a_restart(clock, bridge, codex, planned):
    bridge.expire()
    await settle()
    bridge.crash()
    await bridge.start()
    await trio.sleep(10)

    assert codex.started == []
    assert bridge.tags == ["requested", "expired"]


async def test_a_plan_outlasts_a_crash(clock, bridge, codex, planned):
    bridge.crash()
    await bridge.start()
    await trio.sleep(10)
    bridge.text("allow")
    await settle()
    assert said(codex) == ["Implement the plan."]


async def test_a_refused_turn_is_not_recorded_as_delivered(clock, bridge, codex, planned):
    codex.refused.add("turn/start")
    bridge.text("allow")
    await settle()
    assert bridge.tags == ["requested", "decided", "unconfirmed"]


async def test_a_plan_ends_with_its_server(clock, bridge, codex, planned):
    codex.up = False
    codex.hang_up()
    await settle()
    assert bridge.endings() == [("canceled", "fault")]


async def test_a_plan_is_found_where_items_cannot_be_listed(clock, bridge, codex):
    codex.refused.add("thread/items/list")
    codex.take_turn("turn-1", PLAN)
    await settle()
    assert len(bridge.book.pending()) == 1


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ('"approvalPolicy":"on-request","sandbox":{"type":"workspaceWrite"}', "without asking"),
        ('"approvalPolicy":"never","sandbox":{"type":"dangerFullAccess"}', "no sandbox"),
        ('"approvalPolicy":"untrusted"', "ask before edits"),
        ('"approvalPolicy":"untrusted","approvalsReviewer":"auto_review"', "without asking"),
        ('"approvalPolicy":{"granular":{}},"sandbox":{"type":"readOnly"}', "may edit"),
    ],
)
def test_asking_is_promised_only_where_the_policy_asks(fields, words):
    settings = decode(f'{{"cwd":"/","model":"m",{fields}}}'.encode(), ThreadSettings)
    assert words in settings.way_of_working


# Carrying on.


async def test_a_finished_turn_is_carried_on_once(clock, bridge, codex, finished):
    assert bridge.closings == ["Shall I?"]
    assert not await bridge.resumable.has_moved_on()

    await bridge.resumable.send("open the PR")

    assert codex.started == [
        {"threadId": THREAD, "input": [{"type": "text", "text": "open the PR"}]}
    ]
    with pytest.raises(CannotContinue, match="moved on"):
        await bridge.resumable.send("and again")


@pytest.mark.parametrize("change", ["active", "notLoaded", "turn", "gone"])
async def test_nothing_is_sent_to_a_session_that_moved_on(clock, bridge, codex, finished, change):
    if change == "turn":
        codex.turn = {"id": "turn-2", "status": "interrupted", "items": ()}
    elif change == "gone":
        codex.up = False
        codex.hang_up()
    else:
        codex.status = {"type": change}
    await settle()

    assert await bridge.resumable.has_moved_on()
    with pytest.raises(CannotContinue, match="moved on"):
        await bridge.resumable.send("open the PR")
    assert codex.started == []


async def test_a_finished_turn_outlives_the_connection(clock, bridge, codex, finished):
    codex.hang_up()
    await trio.sleep(2)
    await bridge.resumable.send("open the PR")
    assert said(codex) == ["open the PR"]


async def test_a_waiting_plan_is_answered_first(clock, bridge, codex, planned):
    with pytest.raises(CannotContinue, match="waiting on its plan"):
        await bridge.resumable.has_moved_on()

    bridge.text("deny")
    await settle()
    assert not await bridge.resumable.has_moved_on()

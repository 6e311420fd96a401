"""Questions, plans and carrying on, by text, with the real Codex CLI and a fake Telegram."""

import json
import time

import pytest

from tools.drivers.codex_driver import DIALOG, CodexDriver, unavailable_reason
from tools.drivers.scratch import wait_until
from tools.fakes.scripted_openai import ask, patch, plan, question, shell, words

REASON = unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))

IMPLEMENT = "Implement the plan."
WORKFLOW = ".github/workflows/ci.yml"
MENU = "Implement this plan?"
DATABASE = question("db", "Which database?", "SQLite", "Postgres")
CACHE = question("cache", "Which cache?", "Redis", "Memcached")
NAME = question("name", "What is the table called?", "items", "things")
SCRIPT = {
    "ask me one": [[ask(DATABASE)]],
    "ask me three": [[ask(DATABASE, CACHE, NAME)]],
    "make a plan": [[plan("# Renaming\n1. Replace old with new")]],
    "add tests too": [[plan("# Renaming\n1. Replace it\n2. Cover it with tests")]],
    IMPLEMENT: [[patch(f"*** Update File: {WORKFLOW}", "@@", "-old", "+private words")]],
    "fix it": [[words("Fixed. Shall I open a PR?")]],
    "open the PR": [[shell("python3 -c \"open('marker', 'w')\"")], [words("The PR is open.")]],
    "never mind": [[words("Very well.")]],
}
CONFIG = """
model_reasoning_effort = "high"
sandbox_mode = "read-only"
"""


@pytest.fixture
def config():
    return ""


@pytest.fixture(autouse=True)
def driver(scratch, config):
    """Before the bridge, which looks for Codex on the PATH that it was started with."""
    with CodexDriver(scratch, [scratch.home / "checkout-api"], SCRIPT, CONFIG + config) as driver:
        driver.put_on_path()
        yield driver


@pytest.fixture
def codex(driver, pagr, telegram):
    """With Pagr's hooks trusted, so that the end of a turn is heard of in two ways."""
    pagr.scratch.pagr("away")
    (pagr.repo / WORKFLOW).parent.mkdir(parents=True)
    (pagr.repo / WORKFLOW).write_text("old\n")
    pagr.scratch.pagr("hook", "install")
    driver.trust_hooks()
    driver.start_server()
    return driver


def planning(codex, prompt):
    terminal = codex.start_terminal("")
    terminal.wait_for("GPT-5.5 high")
    terminal.type_line("/plan")
    terminal.wait_for("for Plan mode")
    terminal.type_line(prompt)
    return terminal


def reply(telegram, shown, text):
    telegram.say(text, reply_to=telegram.wait_for(shown)["message_id"])


def history(codex):
    return codex.received()[-1]["input"]


def messages(codex, role="user"):
    """All that the model was last sent in this role, apart from Codex's account of the machine."""
    items = (item for item in history(codex) if item.get("role") == role)
    texts = [part["text"] for item in items for part in item["content"]]
    return [text for text in texts if role != "user" or not text.startswith("<")]


def answers(codex):
    outputs = (item for item in history(codex) if item["type"] == "function_call_output")
    replies = (json.loads(item["output"])["answers"] for item in outputs)
    return [{key: one["answers"] for key, one in each.items()} for each in replies]


def is_planning(codex):
    modes = [text for text in messages(codex, "developer") if text.startswith("<collaboration")]
    return "# Plan Mode" in modes[-1]


def await_endings(pagr, *endings):
    wait_until(lambda: pagr.endings() == list(endings), f"the endings {endings}")


def texts(telegram):
    return "\n".join(sent["text"] for sent in telegram.sent)


def test_questions_take_a_letter_a_label_and_free_words(pagr, telegram, codex):
    terminal = planning(codex, "ask me three")
    terminal.wait_for("Which database?")

    reply(telegram, "Which database?", "b")
    reply(telegram, "Which cache?", "redis")
    reply(telegram, "What is the table called?", "call it orders")

    terminal.wait_for("DONE")
    assert answers(codex) == [{"db": ["Postgres"], "cache": ["Redis"], "name": ["call it orders"]}]
    await_endings(pagr, ("allowed", "text"))


def test_a_question_loses_to_the_terminal(pagr, telegram, codex):
    terminal = planning(codex, "ask me one")
    telegram.wait_for("Which database?")

    terminal.choose("Which database?", "Enter")
    await_endings(pagr, ("canceled", "terminal"))
    wait_until(lambda: any("terminal" in edit["text"] for edit in telegram.edits), "its close")
    count = len(telegram.sent)
    reply(telegram, "Which database?", "Postgres")

    telegram.wait_for("terminal", after=count)
    terminal.wait_for("DONE")
    assert answers(codex) == [{"db": ["SQLite"]}]
    assert pagr.events("approval.decided") == []


def test_an_approved_plan_is_implemented_and_its_edit_still_asks(pagr, telegram, codex):
    planning(codex, "make a plan")
    telegram.wait_for("Replace old with new")
    telegram.wait_for("will ask before each edit")

    telegram.say("yes")

    telegram.wait_for(f"edit {WORKFLOW} (+1 -1)")
    assert messages(codex) == ["make a plan", IMPLEMENT]
    assert not is_planning(codex)
    assert codex.received()[-1]["reasoning"]["effort"] == "high"
    assert (pagr.repo / WORKFLOW).read_text() == "old\n"

    pagr.scratch.pagr("diffs", "enable")
    telegram.say("diff")
    telegram.wait_for("-old\n+private words")
    telegram.say("approve 2")
    telegram.wait_for("DONE")
    assert (pagr.repo / WORKFLOW).read_text() == "private words\n"
    assert "Here is my plan" not in texts(telegram)
    kept = (path.read_bytes() for path in pagr.home.root.rglob("*") if path.is_file())
    assert not any(b"private words" in contents for contents in kept)


def test_a_plan_is_sent_back_and_a_bare_no_starts_nothing(pagr, telegram, codex):
    planning(codex, "make a plan")
    telegram.wait_for("Replace old with new")

    telegram.say("no, add tests too")
    reply(telegram, "Cover it with tests", "no")

    wait_until(lambda: len(pagr.events("approval.delivered")) == 2, "both answers")
    time.sleep(1)
    assert messages(codex) == ["make a plan", "add tests too"]
    assert is_planning(codex)
    assert pagr.endings() == [("denied", "text")] * 2


@pytest.mark.parametrize("line", ["1", "2"], ids=["same thread", "fresh thread"])
def test_a_plan_loses_to_the_terminal(pagr, telegram, codex, line):
    terminal = planning(codex, "make a plan")
    telegram.wait_for("Replace old with new")

    terminal.choose(MENU, line)
    wait_until(lambda: pagr.endings()[0] == ("canceled", "terminal"), "the plan to close")
    terminal.wait_for(DIALOG if line == "1" else "DONE")
    count, asked = len(telegram.sent), len(codex.received())
    reply(telegram, "Replace old with new", "yes")

    telegram.wait_for("terminal", after=count)
    assert len(codex.received()) == asked
    assert pagr.events("approval.decided") == []


def test_a_plan_outlasts_a_crash_of_the_bridge(pagr, telegram, codex):
    planning(codex, "make a plan")
    telegram.wait_for("Replace old with new")

    pagr.kill("bridge")
    pagr.up()
    telegram.say("yes")

    telegram.wait_for(WORKFLOW)
    assert messages(codex) == ["make a plan", IMPLEMENT]


def test_silence_chooses_nothing(pagr, telegram, codex):
    pagr.set("approval-timeout", "30")
    asking, proposing = planning(codex, "ask me one"), planning(codex, "make a plan")
    asking.wait_for("Which database?")
    proposing.wait_for(MENU)
    telegram.wait_for("Which database?")
    telegram.wait_for("Replace old with new")

    wait_until(lambda: pagr.endings() == [("timed_out", "timeout")] * 2, "both to expire", 60)
    time.sleep(1)

    assert len(codex.received()) == 2
    assert MENU in proposing.screen()
    asking.choose("Which database?", "Enter")
    asking.wait_for("DONE")
    assert answers(codex) == [{"db": ["SQLite"]}]


def test_a_finished_turn_is_carried_on_in_its_terminal(pagr, telegram, codex):
    terminal = codex.start_terminal("fix it")

    reply(telegram, "Shall I open a PR?", "open the PR")
    telegram.wait_for("Wants to run")
    telegram.say("why")
    telegram.wait_for("May I?")
    reply(telegram, "Wants to run", "yes")
    telegram.wait_for("The PR is open.")
    telegram.say("tell checkout-api: never mind")

    terminal.wait_for("Very well.")
    assert messages(codex) == ["fix it", "open the PR", "never mind"]
    assert (pagr.repo / "marker").exists()
    assert texts(telegram).count("Shall I open a PR?") == 1


def test_nothing_is_sent_once_the_terminal_has_moved_on(pagr, telegram, codex):
    terminal = codex.start_terminal("fix it")
    telegram.wait_for("Shall I open a PR?")
    terminal.type_line("never mind")
    telegram.wait_for("Very well.")

    reply(telegram, "Shall I open a PR?", "open the PR")

    telegram.wait_for("has moved on")
    assert messages(codex) == ["fix it", "never mind"]


def test_a_session_that_only_the_hook_sees_is_not_carried_on(pagr, telegram, codex):
    codex.start_exec("fix it").result()

    reply(telegram, "Shall I open a PR?", "open the PR")

    telegram.wait_for("nothing was sent")
    assert messages(codex) == ["fix it"]


@pytest.mark.parametrize("config", ["features.default_mode_request_user_input = true"], ids=["on"])
@pytest.mark.parametrize("is_answered", [True, False], ids=["answered", "silence"])
def test_a_started_run_asks(pagr, telegram, codex, is_answered):
    pagr.set("approval-timeout", "600" if is_answered else "30")
    telegram.say("start codex on checkout-api: ask me one")

    if is_answered:
        reply(telegram, "Which database?", "Postgres")

    telegram.wait_for("DONE", patience=70)
    ((answer,),) = (each["db"] for each in answers(codex))
    assert answer == "Postgres" if is_answered else answer.startswith("Nobody answered")

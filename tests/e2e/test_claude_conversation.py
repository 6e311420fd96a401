"""The real Claude Code's questions, plans and finished turns, all answered by text."""

import re
import time

import pytest

from tools.drivers.claude_driver import ClaudeDriver, unavailable_reason
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import wait_until

REASON = unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))


def call(name, call_id=None, **arguments):
    return {"name": name, "input": arguments} | ({"id": call_id} if call_id else {})


def load(tool):
    return [call("ToolSearch", query=f"select:{tool}")]


def question(text, *labels, several=False):
    options = [{"label": label, "description": "One way"} for label in labels]
    return {"question": text, "header": "Pick", "multiSelect": several, "options": options}


def ask(call_id, *questions):
    return [call("AskUserQuestion", call_id, questions=questions)]


def propose(call_id, plan):
    return [call("Write", file_path="PLAN_FILE", content=plan)], [call("ExitPlanMode", call_id)]


DATABASE = question("Which database?", "SQLite", "Postgres")
CHECKS = question("Which checks?", "Lint", "Types", "Tests", several=True)
NAME = question("Which name?", "orders", "carts")
SCRIPT = {
    "ask me once": [load("AskUserQuestion"), ask("first", DATABASE)],
    "ask me more": [load("AskUserQuestion"), ask("first", DATABASE), ask("second", CHECKS, NAME)],
    "plan it": [load("ExitPlanMode"), *propose("first", "1. Add a cache")],
    "think first": [
        load("EnterPlanMode,ExitPlanMode"),
        [call("EnterPlanMode")],
        *propose("first", "1. Add a cache"),
        *propose("second", "1. Add a cache, with tests"),
        [call("Write", file_path="cache.py", content="one\ntwo\n")],
    ],
    "fix the bug": [["Fixed. Shall I open a PR?"]],
    "open the PR": [[call("Bash", command="python3 -c \"open('marker', 'w')\"")], ["Opened."]],
    "add a label": [["Labelled."]],
    "something else": [[call("Bash", command="sleep 20")]],
}


@pytest.fixture
def claude(scratch):
    """It is on the PATH before the bridge starts."""
    with ClaudeDriver(scratch, scratch.repository(), SCRIPT) as driver:
        driver.put_on_path()
        yield driver


@pytest.fixture
def pagr(scratch, claude):
    with RunningPagr(scratch) as running:
        scratch.pagr("away")
        yield running


def reply(telegram, to, words):
    telegram.say(words, reply_to=telegram.wait_for(to)["message_id"])


def received(claude, call_id):
    return str(wait_until(lambda: claude.tool_results().get(call_id), "the answer")["content"])


def await_edit(telegram, words):
    wait_until(lambda: any(words in edit["text"] for edit in telegram.edits), f"{words!r} shown")


def press(terminal, *keys):
    for key in keys:
        time.sleep(0.7)  # The CLI ignores keys that come too soon.
        terminal.send_keys(key)


def test_a_choice_several_choices_and_free_words(pagr, telegram, claude):
    claude.start_terminal("ask me more").wait_for("Which database?")
    reply(telegram, "Which database?", "Postgres")
    assert '"Which database?"="Postgres"' in received(claude, "first")

    reply(telegram, "Which checks?", "a c")
    telegram.wait_for("Which name?")
    telegram.say("#2 call it baskets")
    assert '"Which checks?"="Lint, Tests"' in received(claude, "second")
    assert '"Which name?"="call it baskets"' in received(claude, "second")
    wait_until(lambda: len(pagr.events("approval.delivered")) == 2, "both to be confirmed")
    await_edit(telegram, "✅ Answered.")
    assert pagr.endings() == [("allowed", "text")] * 2


def test_a_plan_is_sent_back_then_approved_and_the_next_edit_asks(pagr, telegram, claude):
    terminal = claude.start_terminal("think first", "acceptEdits")  # The mode that must not return.
    assert "it will ask before edits" in telegram.wait_for("1. Add a cache")["text"]
    telegram.say("no, it needs tests")
    assert "They said: it needs tests" in received(claude, "first")
    await_edit(telegram, "Sent back.")

    reply(telegram, "with tests", "yes")
    assert "User has approved your plan" in received(claude, "second")
    assert "edited by user" not in received(claude, "second")
    terminal.wait_for("Do you want to create cache.py?")
    wait_until(lambda: len(pagr.endings()) == 3, "the edit's request")
    assert pagr.endings() == [("denied", "text"), ("allowed", "text"), ("pending", None)]
    assert pagr.pending()[0]["preview"] == "write cache.py (+2)"
    assert not (pagr.repo / "cache.py").exists()


@pytest.mark.parametrize(
    ("prompt", "keys", "outcome", "told"),
    [
        ("ask me once", ["Enter"], "allowed", '="SQLite"'),
        ("ask me once", ["Escape"], "denied", None),
        ("plan it", ["Down", "Enter"], "allowed", "User has approved your plan"),
        ("plan it", ["Down", "Down", "use Redis", "Enter"], "denied", "use Redis"),
    ],
)
def test_the_terminal_answers_first(pagr, telegram, claude, prompt, keys, outcome, told):
    is_plan = prompt == "plan it"
    words = "1. Add a cache" if is_plan else "Which database?"
    terminal = claude.start_terminal(prompt, "plan" if is_plan else "default")
    telegram.wait_for(words)
    terminal.wait_for(words)

    press(terminal, *keys)

    await_edit(telegram, "in the terminal.")
    reply(telegram, words, "yes" if is_plan else "b")
    telegram.wait_for("in the terminal.")
    assert told is None or told in received(claude, "first")
    assert pagr.endings() == [(outcome, "terminal")]
    assert pagr.events("approval.decided") == pagr.events("approval.superseded") == []


def test_silence_chooses_nothing(pagr, telegram, claude):
    pagr.set("approval-timeout", "30")
    terminal = claude.start_terminal("ask me once")
    telegram.wait_for("Which database?")
    telegram.say("start claude on checkout-api: ask me more")

    wait_until(lambda: len(pagr.events("approval.expired")) == 2, "both deadlines", 60)

    await_edit(telegram, "nothing was chosen. It was left to the terminal.")
    assert "Nobody answered" in received(claude, "first")  # The started run's.
    assert terminal.status() == "waiting"
    press(terminal, "Down", "Enter")
    wait_until(lambda: '="Postgres"' in received(claude, "first"), "the terminal's answer")
    wait_until(lambda: pagr.endings()[0] == ("allowed", "terminal"), "the log to show it")


def test_a_question_in_an_editor(pagr, telegram, claude):
    editor = claude.start_editor("ask me once", "claude-vscode")
    dialog = editor.dialog("Which database?")

    reply(telegram, "Which database?", "b")

    assert '"Which database?"="Postgres"' in received(claude, "first")
    assert [line["request_id"] for line in editor.heard("control_cancel_request")] == [dialog]
    await_edit(telegram, "✅ Answered.")


def test_a_question_in_a_started_run(pagr, telegram, claude):
    telegram.say("start claude on checkout-api: ask me once")

    reply(telegram, "Which database?", "a")

    assert '"Which database?"="SQLite"' in received(claude, "first")
    telegram.wait_for("finished")
    assert pagr.endings() == [("allowed", "text")]


def test_a_finished_turn_goes_on_as_a_copy(pagr, telegram, claude):
    folder = pagr.repo / "services"
    folder.mkdir()
    terminal = claude.start_terminal("fix the bug", "auto", folder=folder)
    telegram.wait_for("Shall I open a PR?")
    (original,) = pagr.scratch.home.glob(".claude/projects/*/*.jsonl")

    reply(telegram, "Shall I open a PR?", "open the PR")
    telegram.wait_for("goes on as a copy")
    reply(telegram, "Wants to run", "yes")
    closing = telegram.wait_for("Opened.")["text"]

    assert (folder / "marker").exists()
    assert pagr.endings() == [("allowed", "text")]  # Its hooks asked nothing more.
    telegram.say("tell checkout-api: add a label")
    telegram.wait_for("Labelled.")
    said = [text.strip() for text in claude.user_texts()[-1] if "<system-reminder>" not in text]
    assert said == ["fix the bug", "open the PR", "add a label"]
    assert "open the PR" not in original.read_text() + terminal.screen()
    assert sum("Opened." in sent["text"] for sent in telegram.sent) == 1

    resuming = re.search(r"claude (--resume) ([\w-]+)", closing).groups()
    claude.start_terminal("", "default", *resuming, folder=folder).wait_for("Labelled.")


@pytest.mark.parametrize("typed", ["something else", "/clear", "/exit"])
def test_a_turn_is_carried_on_only_if_the_terminal_has_not_moved_on(pagr, telegram, claude, typed):
    terminal = claude.start_terminal("fix the bug")
    telegram.wait_for("Shall I open a PR?")
    press(terminal, typed, "Enter")
    time.sleep(2)

    reply(telegram, "Shall I open a PR?", "add a label")

    telegram.wait_for("Labelled." if typed == "/exit" else "has moved on")
    assert bool(pagr.events("run.started")) == (typed == "/exit")

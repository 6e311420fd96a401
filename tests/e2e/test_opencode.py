"""What is particular to the real OpenCode. The suite that every agent passes has the rest."""

import sys
import time

import pytest

from tools.drivers.opencode_driver import PATIENCE, OpenCodeDriver
from tools.drivers.scratch import wait_until
from tools.fakes import mcp_server
from tools.fakes.scripted_chat import call

REASON = OpenCodeDriver.unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))


def mark(name):
    return OpenCodeDriver.shell(f"python3 -c \"open('{name}', 'w')\"")


def question(text, *labels):
    options = [{"label": label, "description": ""} for label in labels]
    return call("question", questions=[{"question": text, "header": "Pick", "options": options}])


SCRIPT = {
    "two at once": [[mark("first"), mark("second")]],
    "two more": [[mark("third"), mark("fourth")]],
    "one more": [[mark("fifth")]],
    "copy the secrets": [
        [OpenCodeDriver.shell("cat .env > copied")],
        [call("write", filePath="../outside/notes.txt", content="one\ntwo\n")],
        [OpenCodeDriver.shell("cat ../outside/notes.txt | wc -l")],
        [call("shop_touch", path="touched")],
        [call("edit", filePath="kept.txt", oldString="old", newString="new\nnewer")],
        [call("task", description="An errand", prompt="the errand", subagent_type="general")],
        [OpenCodeDriver.shell("cat .env > never")],
    ],
    "the errand": [[mark("delegated")]],
    "ask me": [
        [question("Which database?", "SQLite", "Postgres")],
        [question("Which cache?", "Redis", "Memcached")],
    ],
    "go on then": [[OpenCodeDriver.shell("carried onward")]],
}


@pytest.fixture
def opencode(pagr, telegram):
    pagr.set("text-delay", "0")
    with OpenCodeDriver(pagr.scratch, pagr.repo, SCRIPT) as driver:
        driver.ask_always()
        pagr.scratch.pagr("hook", "install", "opencode", "--yes")
        yield driver


def shown(telegram, words):
    return telegram.wait_for(words, patience=PATIENCE)


def reply(telegram, words, text):
    telegram.say(text, reply_to=shown(telegram, words)["message_id"])


def await_edit(telegram, words, *more):
    def is_shown():
        return any(all(one in edit["text"] for one in (words, *more)) for edit in telegram.edits)

    wait_until(is_shown, f"an edit with {words!r}", PATIENCE)


def type_prompt(terminal, text):
    def is_ready():
        screen = terminal.screen()
        return "ctrl+p" in screen and "interrupt" not in screen and "Allow once" not in screen

    wait_until(is_ready, "the turn to end", PATIENCE)
    terminal.send_keys(text)
    terminal.wait_for(text)
    terminal.send_keys("Enter")


def test_one_reject_takes_the_other_request_with_it(pagr, telegram, opencode):
    terminal = opencode.start_terminal("two at once")
    shown(telegram, "second")
    terminal.wait_for_dialog()
    reply(telegram, "first", "no")
    await_edit(telegram, "first", "🚫 Denied.")
    await_edit(telegram, "second", "🚫 Not run: the agent dropped it")
    assert sorted(pagr.endings()) == [("canceled", "fault"), ("denied", "text")]

    type_prompt(terminal, "two more")
    shown(telegram, "third")
    shown(telegram, "fourth")
    terminal.answer_dialog("no")
    wait_until(lambda: all(by for _, by in pagr.endings()), "both endings", PATIENCE)
    assert sorted(pagr.endings()[2:]) == [("canceled", "fault"), ("denied", "terminal")]

    type_prompt(terminal, "one more")
    shown(telegram, "fifth")
    terminal.stop()
    await_edit(telegram, "fifth", "Answered or dismissed in the terminal")
    assert [path.name for path in pagr.repo.iterdir()] == [".git"]


def test_no_call_is_asked_about_twice(pagr, telegram, opencode):
    (pagr.repo / ".env").write_text("NAME=made-up\n")
    (pagr.repo / "kept.txt").write_text("old\n")
    pagr.scratch.pagr("rules", "add", "deny", "mcp__shop", "--everywhere")
    shop = {"type": "local", "command": [sys.executable, mcp_server.__file__], "timeout": 120_000}
    opencode.ask_always(mcp={"shop": shop})
    terminal = opencode.start_terminal("copy the secrets")

    # The guard holds it, and OpenCode's own settings would ask as well.
    terminal.wait_for("Waiting for you in Pagr")
    assert not terminal.has_dialog() and not (pagr.repo / "copied").exists()
    reply(telegram, "copied", "yes")
    await_edit(telegram, "copied", "It ran and succeeded.")

    # After the guard, OpenCode asks about the folder, and then about the edit.
    reply(telegram, "notes.txt", "yes")
    await_edit(telegram, "notes.txt", "It ran and succeeded.")
    assert (pagr.scratch.home / "outside/notes.txt").read_text() == "one\ntwo\n"

    # This is Tier B, so it is OpenCode's own first dialog that the phone answers.
    terminal.wait_for_dialog()
    reply(telegram, "wc -l", "yes")
    await_edit(telegram, "wc -l", "It ran and succeeded.")

    (edit,) = wait_until(lambda: pagr.events("approval.requested")[4:], "the edit", PATIENCE)
    assert "kept.txt" in edit["preview"] and "+2" in edit["preview"]
    terminal.wait_for("newer")
    terminal.answer_dialog("yes")

    shown(telegram, "delegated")
    terminal.wait_for("open('delegated'")
    terminal.answer_dialog("yes")
    await_edit(telegram, "delegated", "Allowed in the terminal. It ran and succeeded.")

    shown(telegram, "never")

    def has_aborted():
        terminal.send_keys("Escape")
        time.sleep(0.5)  # It takes two presses, and two at once would read as one key.
        return any("Withdrawn" in edit["text"] for edit in telegram.edits)

    wait_until(has_aborted, "the turn to be aborted", PATIENCE)
    assert pagr.endings() == [
        *[("allowed", "text")] * 3,
        ("denied", "rule"),
        *[("allowed", "terminal")] * 2,
        ("canceled", "fault"),
    ]
    assert len({event["sessionId"] for event in pagr.events("approval.requested")}) == 1
    assert not (pagr.repo / "never").exists() and not (pagr.repo / "touched").exists()


def test_questions_a_closing_message_and_carrying_on(pagr, telegram, opencode):
    pagr.set("send-questions", "on")
    pagr.scratch.pagr("away")
    terminal = opencode.start_terminal("ask me", "--agent", "plan")
    reply(telegram, "Which database?", "Postgres")
    await_edit(telegram, "Which database?", "✅ Answered.")
    shown(telegram, "Which cache?")
    terminal.wait_for("Memcached")
    terminal.press_until_changed("Enter", "Which cache?")
    await_edit(telegram, "Which cache?", "Answered in the terminal")

    closing = shown(telegram, "DONE:")
    database, cache = opencode.heard("tool")
    assert '="Postgres"' in database and '="Redis"' in cache
    telegram.say("go on then", reply_to=closing["message_id"])
    reply(telegram, "carried", "session")
    await_edit(telegram, "carried", "It ran and failed with exit code 127.")
    asked, carried_on = opencode.heard("user")
    assert asked.startswith("ask me") and carried_on.startswith("go on then")
    assert "Plan mode" in carried_on or "Plan Mode" in carried_on

    before = len(telegram.sent)
    telegram.say("and again", reply_to=closing["message_id"])
    telegram.wait_for("has moved on", before, PATIENCE)

    assert pagr.events("rules.changed")[-1].get("added")
    terminal.stop()
    wait_until(lambda: pagr.events("rules.changed")[-1].get("removed"), "its rule to end", PATIENCE)

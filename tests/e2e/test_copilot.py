"""What is particular to the real Copilot CLI. `test_every_agent.py` has what all agents do."""

import shutil
import sys

import pytest

from tools.drivers.copilot_driver import DIALOG, PATIENCE, CopilotDriver
from tools.drivers.scratch import wait_until
from tools.fakes.scripted_chat import call

REASON = CopilotDriver.unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))

WAITS = "is waiting on a question"


def mark(name):
    """Tier B."""
    return [CopilotDriver.shell(f"python3 -c \"open('{name}', 'a').write('x')\"")]


SCHEMA = {"type": "object", "properties": {"db": {"type": "string", "enum": ["SQLite", "MySQL"]}}}
SCRIPT = {
    "make one marker": [mark("first")],
    "come and go": [
        mark("first"),
        mark("second"),
        [call("ask_user", message="Which database?", requestedSchema=SCHEMA)],
        mark("third"),
    ],
    "do a bit of everything": [
        [CopilotDriver.shell("ls")],
        [call("view", path="private.pem")],
        [call("view", path=".env")],
        [call("edit", path="notes.txt", old_str="two", new_str="2\n3")],
        [
            call(
                "task",
                agent_type="general-purpose",
                name="aide",
                description="Aid",
                prompt="assist",
            )
        ],
    ],
    "assist": [[CopilotDriver.shell("python3 -c 'raise SystemExit(3)'")]],
}


@pytest.fixture
def copilot(pagr):
    with CopilotDriver(pagr.scratch, pagr.repo, SCRIPT) as driver:
        pagr.scratch.pagr("hook", "install", "copilot", "--yes")
        yield driver


def await_endings(pagr, *endings):
    try:
        wait_until(lambda: pagr.endings() == list(endings), f"the endings {endings}", PATIENCE)
    except TimeoutError as error:
        error.add_note(str(pagr.endings()))
        raise


def reply(telegram, to, words):
    prompt = telegram.wait_for(to, patience=PATIENCE)
    telegram.say(words, reply_to=prompt["message_id"])
    return prompt["text"]


def test_coming_and_going_while_it_works(pagr, telegram, copilot):
    pagr.set("text-delay", "0")
    linked, in_terminal = len(telegram.sent), ("canceled", "terminal")
    terminal = copilot.start_terminal("come and go")
    terminal.wait_for_dialog()
    assert pagr.endings() == [] and telegram.sent[linked:] == []

    pagr.scratch.pagr("away")
    assert "Answer it in the terminal." in telegram.wait_for(WAITS, patience=PATIENCE)["text"]
    terminal.answer_dialog("yes")
    telegram.wait_for("'second'", patience=PATIENCE)
    wait_until(lambda: DIALOG not in terminal.screen(), "the first dialog to go", PATIENCE)

    pagr.scratch.pagr("back")
    telegram.wait_for_edit("Left to the terminal.", PATIENCE)
    assert not (pagr.repo / "second").exists()
    terminal.answer_dialog("yes")
    await_endings(pagr, in_terminal, ("allowed", "terminal"))

    terminal.wait_for("Copilot needs information", PATIENCE)
    seen = len(telegram.sent)
    pagr.scratch.pagr("away")
    telegram.wait_for(WAITS, seen, PATIENCE)
    terminal.press_until("tool.execution_complete", "Enter")

    telegram.wait_for("'third'", patience=PATIENCE)
    terminal.interrupt()
    await_endings(pagr, in_terminal, ("allowed", "terminal"), in_terminal, in_terminal)
    assert not (pagr.repo / "third").exists()


def test_with_claudes_hooks_in_the_repository_each_thing_is_asked_once(pagr, telegram, copilot):
    shutil.copytree(pagr.scratch.home / ".claude", pagr.repo / ".claude")
    for name, text in {"private.pem": "hush", ".env": "A=1", "notes.txt": "one\ntwo\n"}.items():
        (pagr.repo / name).write_text(text)
    pagr.scratch.pagr("rules", "add", "ask", "notes.txt", cwd=pagr.repo)
    pagr.scratch.pagr("away")

    pagr.scratch.env |= {"CLAUDECODE": "1", "CLAUDE_PROJECT_DIR": "/"}  # Claude Code started it.
    run = copilot.start_headless("do a bit of everything")

    reply(telegram, "private.pem", "no, not that one")
    assert "Tier C" in reply(telegram, ".env", "yes")
    assert "+2 -1" in reply(telegram, "notes.txt", "yes")
    reply(telegram, "SystemExit", "why")
    telegram.wait_for("A step of the task", patience=PATIENCE)
    reply(telegram, "SystemExit", "yes")
    telegram.wait_for_edit("It ran and failed with exit code 3.", PATIENCE)
    assert "Copilot CLI" in telegram.wait_for("DONE: DONE", patience=PATIENCE)["text"]
    run.communicate(timeout=PATIENCE)

    listing, private, secrets, *_ = copilot.heard("tool")
    assert "notes.txt" in listing and "A=1" in secrets
    assert "not that one" in private and "hush" not in private
    assert (pagr.repo / "notes.txt").read_text() == "one\n2\n3\n"
    assert pagr.endings() == [("denied", "text"), *[("allowed", "text")] * 3]
    wait_until(lambda: len(pagr.events("approval.ran")) == 3, "the receipts")
    asked = pagr.events("approval.requested")
    assert len({(one["provider"], one["sessionId"]) for one in asked}) == 1
    assert not any("Claude" in sent["text"] for sent in telegram.sent)


def test_once_pagr_is_deleted_its_hook_refuses_nothing(pagr, copilot):
    pagr.scratch.pagr("away")
    hooks = pagr.scratch.home / ".copilot/hooks/pagr.json"
    hooks.write_text(hooks.read_text().replace(sys.executable, "/gone/python"))

    terminal = copilot.start_terminal("make one marker")
    terminal.answer_dialog("yes")

    terminal.wait_for("DONE", PATIENCE)
    assert (pagr.repo / "first").read_text() == "x"
    assert pagr.endings() == []

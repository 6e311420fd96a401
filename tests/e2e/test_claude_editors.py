"""The real Claude Code under an editor. The test plays the editor, over Claude Code's stdio."""

import shutil
import time

import pytest

from tools.drivers.claude_driver import ClaudeDriver, unavailable_reason
from tools.drivers.scratch import wait_until

REASON = unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))


def until_let_go(marker):
    wait = "[time.sleep(0.1) for _ in range(600) if not os.path.exists('go')]"
    command = f"python3 -c \"import os, time; open('{marker}', 'w'); {wait}\""
    return [[{"name": "Bash", "input": {"command": command}}]]


def subagent(prompt):
    details = {"description": "work", "prompt": prompt, "subagent_type": "general-purpose"}
    return {"name": "Agent", "input": details}


SCRIPT = {
    "do it yourself": until_let_go("first"),
    "other errand": until_let_go("second"),
    "delegate": [[subagent("do it yourself")]],
    "share it out": [[subagent("do it yourself"), subagent("other errand")]],
}


@pytest.fixture
def claude(pagr, telegram):
    pagr.set("text-delay", "0")
    with ClaudeDriver(pagr.scratch, pagr.repo, SCRIPT) as driver:
        yield driver
        (pagr.repo / "go").touch()


def await_edit(telegram, words):
    wait_until(lambda: any(words in edit["text"] for edit in telegram.edits), f"{words!r} shown")


def was_ever_said(telegram, words):
    return any(words in message["text"] for message in telegram.sent + telegram.edits)


def say_yes(pagr, editor):
    editor.answer(editor.dialog("'first'"), "allow")
    wait_until((pagr.repo / "first").exists, "the command to begin")


@pytest.mark.parametrize(
    ("entrypoint", "prompt"), [("claude-vscode", "do it yourself"), ("claude-desktop", "delegate")]
)
def test_an_answer_within_the_text_delay_is_never_texted(
    pagr, telegram, claude, entrypoint, prompt
):
    pagr.set("text-delay", "120")
    editor = claude.start_editor(prompt, entrypoint)
    pagr.pending()
    pagr.agent.ask("pnpm add zod")  # It has no dialog, so its text marks how far the queue is.
    telegram.wait_for("pnpm add zod")
    assert not was_ever_said(telegram, "'first'")

    say_yes(pagr, editor)

    pagr.pending(1)
    assert ("allowed", "terminal") in pagr.endings()
    assert not was_ever_said(telegram, "'first'")


def test_a_yes_under_an_unknown_editor_is_seen_while_its_command_runs(pagr, telegram, claude):
    editor = claude.start_editor("do it yourself", "an-editor-of-next-year")
    telegram.wait_for("Wants to run")
    time.sleep(0.5)  # As a person would. A program's instant answer may leave no sign.

    say_yes(pagr, editor)

    await_edit(telegram, "Allowed in the terminal")
    assert claude.tool_results() == {}
    (pagr.repo / "go").touch()
    await_edit(telegram, "It ran and succeeded.")


@pytest.mark.parametrize(("prompt", "stops"), [("do it yourself", True), ("delegate", False)])
def test_a_no_withdraws_the_request(pagr, telegram, claude, prompt, stops):
    editor = claude.start_editor(prompt, "claude-vscode")
    telegram.wait_for("Wants to run")

    editor.answer(editor.dialog(), "deny", interrupt=stops)

    await_edit(telegram, "in the terminal")
    assert pagr.endings() == [("denied", "terminal")]
    assert not (pagr.repo / "first").exists()


def test_a_texted_no_that_comes_first_closes_the_dialog(pagr, telegram, claude):
    editor = claude.start_editor("do it yourself", "claude-desktop")
    telegram.wait_for("Wants to run")

    telegram.say("no")

    telegram.wait_for_edit("🚫 Denied.")
    assert [line["request_id"] for line in editor.heard("control_cancel_request")] == [
        editor.dialog()
    ]
    assert not (pagr.repo / "first").exists()


def test_a_late_no_is_not_called_a_denial_while_another_dialog_hides_the_yes(
    pagr, telegram, claude
):
    editor = claude.start_editor("share it out", "claude-vscode")
    first, _ = (telegram.wait_for(f"open('{name}'") for name in ("first", "second"))
    say_yes(pagr, editor)

    telegram.say("no", reply_to=first["message_id"])

    wait_until(lambda: pagr.events("approval.unconfirmed") or pagr.events("approval.deliv"), "word")
    assert pagr.events("approval.delivered") == []
    telegram.wait_for("did not confirm that it came in time")
    (pagr.repo / "go").touch()
    telegram.wait_for("Your deny came too late")
    assert sorted(pagr.endings()) == [("allowed", "terminal"), ("pending", None)]
    assert not was_ever_said(telegram, "Denied")


def test_a_late_no_is_not_called_a_denial_with_no_status_file(pagr, telegram, claude):
    folder = pagr.scratch.home / ".claude/sessions"
    shutil.rmtree(folder, ignore_errors=True)
    folder.touch()  # So that the CLI cannot write there.
    editor = claude.start_editor("do it yourself", "sdk-cli")
    telegram.wait_for("Wants to run")
    say_yes(pagr, editor)

    telegram.say("no")

    wait_until(lambda: was_ever_said(telegram, "Denied") or was_ever_said(telegram, "❔"), "word")
    assert not was_ever_said(telegram, "Denied")
    assert was_ever_said(telegram, "did not confirm that it came in time")

"""The real Claude Code's dialog racing the phone, and its auto mode."""

import shutil
import time

import pytest

from tools.drivers.claude_driver import ClaudeDriver, unavailable_reason
from tools.drivers.scratch import wait_until

REASON = unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


def python(code):
    return bash(f'python3 -c "{code}"')


def subagent(prompt):
    details = {"description": "work", "prompt": prompt, "subagent_type": "general-purpose"}
    return {"name": "Agent", "input": details}


MARK = "open('marker', 'w')"
# It runs for up to a minute, until the test lets it go.
LONG = f"import os, time; {MARK}; [time.sleep(0.1) for _ in range(600) if not os.path.exists('go')]"
SCRIPT = {
    "quick one": [[python(MARK)]],
    "long one": [[python(LONG)]],
    "failing one": [[python("raise SystemExit(3)")]],
    "two in a row": [[python("open('first', 'w')"), python("open('second', 'w')")]],
    "quick then long": [[python("open('first', 'w')"), python(LONG)]],
    "delegate": [[subagent("first errand"), subagent("second errand")]],
    "first errand": [[python("open('first', 'w')")]],
    "second errand": [[python("open('second', 'w')")]],
    "look around": [[bash("touch harmless")], [bash("cat .env > marker")]],
}


@pytest.fixture
def claude(pagr, telegram):
    pagr.set("text-delay", "0")
    with ClaudeDriver(pagr.scratch, pagr.repo, SCRIPT) as driver:
        yield driver


def asking(claude, telegram, prompt, mode="default"):
    terminal = claude.start_terminal(prompt, mode)
    terminal.wait_for("Do you want to")
    telegram.wait_for("Wants to run")
    return terminal


def await_endings(pagr, *expected):
    try:
        wait_until(lambda: pagr.endings() == list(expected), f"the endings {expected}")
    except TimeoutError as error:
        error.add_note(str(pagr.events("approval")))
        raise


def await_edit(telegram, words):
    wait_until(lambda: any(words in edit["text"] for edit in telegram.edits), f"{words!r} shown")


def hide_status_file(pagr):
    folder = pagr.scratch.home / ".claude/sessions"
    shutil.rmtree(folder)
    folder.touch()  # So that the CLI cannot write it again.


def test_the_phone_denies_first(pagr, telegram, claude):
    asking(claude, telegram, "quick one")
    telegram.say("no, use pnpm")
    telegram.wait_for_edit("🚫 Denied.")
    assert "use pnpm" in str(wait_until(claude.tool_results, "the turn to go on"))
    assert not (pagr.repo / "marker").exists()
    assert pagr.endings() == [("denied", "text")]
    assert len(pagr.events("approval.delivered")) == 1


def test_a_receipt_says_how_it_ended(pagr, telegram, claude):
    asking(claude, telegram, "failing one")
    telegram.say("yes")
    await_edit(telegram, "✅ Approved. It ran and failed with exit code 3.")
    (row,) = pagr.scratch.json_lines("replay")
    assert (row["decidedBy"], row["receipt"]) == ("text", {"result": "failed", "exitCode": 3})


@pytest.mark.parametrize("how", ["esc", "feedback", "exit"])
def test_each_way_to_refuse_in_the_terminal(pagr, telegram, claude, how):
    terminal = asking(claude, telegram, "quick one")
    if how == "esc":
        terminal.answer_dialog("esc")
    elif how == "exit":
        terminal.stop()
    else:
        for keys in ("Up", "Tab", "use another name", "Enter"):
            time.sleep(0.7)
            terminal.send_keys(keys)
    await_edit(telegram, "in the terminal")
    ((outcome, decided_by),) = pagr.endings()
    assert decided_by == "terminal"
    assert outcome in (("canceled", "denied") if how == "exit" else ("denied",))
    assert not (pagr.repo / "marker").exists()
    assert pagr.events("approval.decided") == pagr.events("approval.superseded") == []


def test_a_yes_is_seen_while_its_command_runs(pagr, telegram, claude):
    asking(claude, telegram, "long one").answer_dialog("yes")
    await_edit(telegram, "Allowed in the terminal")
    assert pagr.endings() == [("allowed", "terminal")]
    assert claude.tool_results() == {}

    (pagr.repo / "go").touch()
    await_edit(telegram, "It ran and succeeded.")


def test_a_yes_too_quick_to_see_the_dialog_open(pagr, telegram, claude):
    terminal = claude.start_terminal("quick then long")
    terminal.wait_for("Do you want to")
    wait_until(lambda: terminal.send_keys("Enter") or (pagr.repo / "marker").exists(), "both")
    await_endings(pagr, ("allowed", "terminal"), ("allowed", "terminal"))


def test_a_text_for_a_dialog_dismissed_while_the_bridge_was_down(pagr, telegram, claude):
    terminal = asking(claude, telegram, "quick one")
    pagr.kill("bridge")
    terminal.answer_dialog("esc")
    telegram.say("yes")
    telegram.wait_for("offline")
    pagr.up()
    telegram.wait_for("Your approval came too late")
    assert pagr.endings() == [("canceled", "fault")]


def test_a_yes_and_then_esc_is_an_interrupted_run(pagr, telegram, claude):
    terminal = asking(claude, telegram, "long one")
    terminal.answer_dialog("yes")
    wait_until((pagr.repo / "marker").exists, "the command to begin")
    terminal.send_keys("Escape")
    await_edit(telegram, "Allowed in the terminal. It began, and was interrupted.")


def test_with_no_status_file_a_late_deny_is_never_called_a_denial(pagr, telegram, claude):
    terminal = asking(claude, telegram, "long one")
    hide_status_file(pagr)
    terminal.answer_dialog("yes")
    wait_until((pagr.repo / "marker").exists, "the command to begin")

    telegram.say("no")
    telegram.wait_for("did not confirm that it came in time")
    (pagr.repo / "go").touch()

    telegram.wait_for("Your deny came too late")
    assert pagr.endings() == [("allowed", "terminal")]
    assert not any("Denied" in message["text"] for message in telegram.sent + telegram.edits)


def test_with_no_status_file_a_yes_is_seen_when_its_command_ends(pagr, telegram, claude):
    terminal = asking(claude, telegram, "long one")
    hide_status_file(pagr)
    terminal.answer_dialog("yes")
    (pagr.repo / "go").touch()
    await_edit(telegram, "Allowed in the terminal. It ran and succeeded.")


@pytest.mark.parametrize("winner", ["text", "terminal"])
def test_a_request_outlives_a_bridge_restart(pagr, telegram, claude, winner):
    terminal = asking(claude, telegram, "long one")
    pagr.kill("bridge")
    pagr.up()
    if winner == "text":
        telegram.say("yes")
    else:
        terminal.answer_dialog("yes")
    await_endings(pagr, ("allowed", winner))
    (pagr.repo / "go").touch()
    await_edit(telegram, "It ran and succeeded.")
    assert (pagr.repo / "marker").exists()
    assert sum("Wants to run" in sent["text"] for sent in telegram.sent) == 1


def test_the_next_dialog_is_not_taken_for_answered(pagr, telegram, claude):
    asking(claude, telegram, "two in a row")
    telegram.say("yes 1")
    telegram.wait_for("#2 · Tier")
    time.sleep(1.5)  # Longer than it takes to notice a closed dialog.
    telegram.say("no 2")
    await_endings(pagr, ("allowed", "text"), ("denied", "text"))
    assert [(pagr.repo / name).exists() for name in ("first", "second")] == [True, False]


def test_subagents_are_answered_one_by_one(pagr, telegram, claude):
    claude.start_terminal("delegate")
    prompts = {name: telegram.wait_for(f"open('{name}'") for name in ("first", "second")}
    telegram.say("no", reply_to=prompts["first"]["message_id"])
    telegram.say("yes", reply_to=prompts["second"]["message_id"])
    await_edit(telegram, "It ran and succeeded.")
    assert [(pagr.repo / name).exists() for name in prompts] == [False, True]
    assert sorted(pagr.endings()) == [("allowed", "text"), ("denied", "text")]


def test_in_auto_mode_only_tier_c_reaches_the_phone(pagr, telegram, claude):
    (pagr.repo / ".env").write_text("A=1\n")
    terminal = asking(claude, telegram, "look around", "auto")
    assert "Pagr rates this Tier C" in terminal.screen()
    assert (pagr.repo / "harmless").exists() and not (pagr.repo / "marker").exists()
    telegram.say("yes")
    wait_until((pagr.repo / "marker").exists, "the command to run")
    assert [row["tier"] for row in pagr.scratch.json_lines("replay")] == ["C"]

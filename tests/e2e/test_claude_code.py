"""The real Claude Code CLI, the installed Pagr and a fake Telegram."""

import pytest

from tools.drivers.claude_driver import ClaudeDriver, unavailable_reason
from tools.drivers.scratch import wait_until

REASON = unavailable_reason()
pytestmark = pytest.mark.skipif(REASON is not None, reason=str(REASON))

TIER_B = "python3 -c \"open('marker', 'w')\""
SCRIPT = {
    "run the script": [[{"name": "Bash", "input": {"command": TIER_B}}]],
    "touch the marker": [[{"name": "Bash", "input": {"command": "touch marker"}}]],
}


@pytest.fixture
def claude(pagr):
    with ClaudeDriver(pagr.scratch, pagr.repo, SCRIPT) as driver:
        yield driver


def shown_to_model(claude):
    (result,) = claude.tool_results().values()
    return result["content"]


def test_yes_makes_the_command_run(pagr, telegram, claude):
    run = claude.start_headless("run the script")
    text = telegram.wait_for("Wants to run")["text"]
    assert text.startswith(f"🔐 checkout-api · Claude Code\nWants to run: {TIER_B}\n")
    assert not (pagr.repo / "marker").exists()

    telegram.say("yes")

    assert run.result()["permission_denials"] == []
    assert (pagr.repo / "marker").exists()
    assert pagr.endings() == [("allowed", "text")]
    telegram.wait_for_edit("✅ Approved.")


def test_no_stops_it(pagr, telegram, claude):
    run = claude.start_headless("run the script")
    telegram.wait_for("Wants to run")

    telegram.say("no")

    assert len(run.result()["permission_denials"]) == 1
    assert not (pagr.repo / "marker").exists()
    assert "The user denied this" in shown_to_model(claude)
    assert pagr.endings() == [("denied", "text")]


def test_silence_denies_it_at_the_deadline(pagr, telegram, claude):
    pagr.set("approval-timeout", "30")
    run = claude.start_headless("run the script")
    telegram.wait_for("Wants to run")

    assert len(run.result()["permission_denials"]) == 1

    assert not (pagr.repo / "marker").exists()
    assert "nobody answered" in shown_to_model(claude)
    assert pagr.endings() == [("timed_out", "timeout")]
    # It is logged once the transcript shows the deny, which can be after the run has ended.
    assert len(wait_until(lambda: pagr.events("approval.delivered"), "the delivery")) == 1


def test_a_smart_approval_runs_with_no_text(pagr, telegram, claude):
    pagr.set("smart-approvals", "on")

    assert claude.start_headless("touch the marker").result()["permission_denials"] == []

    assert (pagr.repo / "marker").exists()
    assert pagr.endings() == [("allowed", "smart")]
    pagr.scratch.pagr("channel", "test")  # Anything queued before it would be sent by now.
    assert not any("marker" in sent["text"] for sent in telegram.sent)


def test_a_text_closes_the_terminals_dialog(pagr, telegram, claude):
    pagr.set("text-delay", "0")
    terminal = claude.start_terminal("run the script")
    terminal.wait_for("Do you want to")
    telegram.wait_for("Wants to run")

    telegram.say("go ahead")

    wait_until((pagr.repo / "marker").exists, "the command to run")
    wait_until(claude.tool_results, "the turn to go on")
    assert pagr.endings() == [("allowed", "text")]

"""Telling whether a request of Claude Code's has a dialog, whatever is in front of it."""

import subprocess

import pytest

from tools.drivers.hook_runner import bash
from tools.drivers.scratch import wait_until

CALL = bash("git push") | {"tool_use_id": "toolu_1"}


def test_an_editor_is_known_by_its_name_and_any_other_dialog_by_the_status(pagr):
    cases = [
        ("cli", None, "helper", "held"),
        ("claude-vscode", None, None, "open"),
        ("claude-desktop", None, "helper", "open"),
        ("never-heard-of", None, None, "none"),
        ("never-heard-of", "waiting", None, "open"),
        ("sdk-ts", "waiting", "helper", "open"),
        ("sdk-cli", "busy", None, "none"),
    ]
    for number, (entrypoint, status, agent_id, _) in enumerate(cases, 1):
        pagr.agent.entrypoint = entrypoint
        if status:
            pagr.agent.write_status(status)
        pagr.agent.ask("git push", agent_id=agent_id)
        wait_until(lambda n=number: len(pagr.events("approval.requested")) == n, "the request")

    logged = [event["dialog"] for event in pagr.events("approval.requested")]
    assert logged == [dialog for *_, dialog in cases]


def test_a_headless_runs_status_is_no_answer_even_after_a_restart(pagr):
    pagr.agent.write_status("idle")
    pagr.agent.event("PreToolUse", **CALL).output()
    pagr.agent.write_status("busy")
    hook = pagr.agent.ask("git push")
    pagr.pending()
    with pytest.raises(subprocess.TimeoutExpired):
        hook.output(patience=1.6)

    pagr.kill("bridge")
    pagr.up()

    with pytest.raises(subprocess.TimeoutExpired):
        hook.output(patience=1)
    assert len(pagr.pending()) == 1


@pytest.mark.parametrize(
    ("later", "words"), [("PostToolBatch", "🚫 Denied."), ("SessionEnd", "did not confirm")]
)
def test_with_no_files_a_deny_is_confirmed_only_by_a_refused_call(pagr, telegram, later, words):
    pagr.set("text-delay", "0")
    pagr.agent.entrypoint = "cli"
    hook = pagr.agent.ask("git push")
    telegram.wait_for("Wants to run")

    telegram.say("no")
    assert hook.behavior() == "deny"
    pagr.agent.event(later, tool_calls=[CALL]).output()

    telegram.wait_for_edit(words)
    if later == "SessionEnd":  # That is news, so it has a message of its own too.
        telegram.wait_for(words)
    assert len(pagr.events("approval.delivered")) == (later == "PostToolBatch")

"""The person's rules with the real Claude Code and Codex."""

import os

import pytest

from tools.drivers import claude_driver, codex_driver
from tools.drivers.scratch import wait_until
from tools.fakes.scripted_openai import shell

JOBS = [f"./job.sh {number}" for number in range(6)]
FORCE = "git push --force origin main"  # The scratch repository has no remote.
UNASKED = ["touch ordinary", "touch forbidden", "touch watched", FORCE]
# Claude Code refuses the second to root.
UNASKING_MODES = ["acceptEdits", "bypassPermissions"] if os.geteuid() else ["acceptEdits"]
BY_RULE = [("allowed", "text"), *[("allowed", "rule")] * 5]


def bash(command):
    return {"name": "Bash", "input": {"command": command}}


@pytest.fixture
def ran(pagr, telegram):
    """Which jobs have run."""
    pagr.set("text-delay", "0")
    job, log = pagr.repo / "job.sh", pagr.repo / "ran"
    job.write_text('#!/bin/sh\nprintf %s "$1" >> ran\n')
    job.chmod(0o755)
    return lambda: log.read_text() if log.exists() else ""


@pytest.fixture
def claude(pagr):
    if reason := claude_driver.unavailable_reason():
        pytest.skip(reason)
    script = {
        "do the jobs": [[bash(job)] for job in JOBS],
        "edit unasked": [[bash(command)] for command in UNASKED],
    }
    with claude_driver.ClaudeDriver(pagr.scratch, pagr.repo, script) as driver:
        yield driver


@pytest.fixture
def codex(pagr):
    if reason := codex_driver.unavailable_reason():
        pytest.skip(reason)
    script = {"do the jobs": [[shell(job)] for job in JOBS]}
    with codex_driver.CodexDriver(pagr.scratch, [pagr.repo], script, "") as driver:
        pagr.scratch.pagr("hook", "install")
        driver.trust_hooks()
        yield driver


def prompts(pagr, telegram):
    pagr.scratch.pagr("channel", "test")  # Anything queued before it would be sent by now.
    return [sent["text"] for sent in telegram.sent if "Wants to" in sent["text"]]


def answer_the_first_job(telegram, word):
    telegram.wait_for("\nAlways: ./job.sh")
    telegram.say(word)


def test_always_once_and_claude_runs_five_more_with_no_text(pagr, telegram, claude, ran):
    run = claude.start_headless("do the jobs")
    answer_the_first_job(telegram, "always")

    assert run.result()["permission_denials"] == []
    assert (ran(), pagr.endings(), len(prompts(pagr, telegram))) == ("012345", BY_RULE, 1)


@pytest.mark.parametrize("way", ["terminal", "exec"])
def test_always_once_and_codex_runs_five_more_with_no_text(pagr, telegram, codex, ran, way):
    if way == "terminal":
        codex.start_server()
        codex.start_terminal("do the jobs")
    else:
        codex.start_exec("do the jobs")
    answer_the_first_job(telegram, "always")

    wait_until(lambda: ran() == "012345", "every job", 90)
    assert (pagr.endings(), len(prompts(pagr, telegram))) == (BY_RULE, 1)


def test_a_sessions_rule_ends_with_claudes_session(pagr, telegram, claude, ran):
    run = claude.start_headless("do the jobs")
    answer_the_first_job(telegram, "session")

    run.result()
    assert (ran(), pagr.endings()) == ("012345", BY_RULE)
    wait_until(lambda: pagr.events("rules.")[-1].get("removed"), "the rule to end")


@pytest.fixture
def guarded(pagr, ran):
    rules = '[everywhere]\ndeny = ["touch forbidden"]\nask = ["touch watched"]\n'
    (pagr.home.root / "rules.toml").write_text(rules)
    pagr.set("guard-every-mode", "on")
    return lambda: {"ordinary", "forbidden", "watched"} & set(os.listdir(pagr.repo))


@pytest.mark.parametrize("mode", UNASKING_MODES)
def test_skipping_permissions_is_silent_until_a_rule_or_tier_c(
    pagr, telegram, claude, guarded, mode
):
    claude.start_terminal("edit unasked", mode)

    telegram.wait_for("Your rule asks: touch watched", patience=90)
    assert guarded() == {"ordinary"}
    telegram.say("yes")
    assert "Tier C" in telegram.wait_for(f"Wants to run: {FORCE}")["text"]
    telegram.say("no 2")

    wait_until(lambda: len(claude.tool_results()) == len(UNASKED), "the turn to go on")
    assert guarded() == {"ordinary", "watched"}
    assert pagr.endings() == [("denied", "rule"), ("allowed", "text"), ("denied", "text")]
    assert len(prompts(pagr, telegram)) == 2


def test_headless_claude_refuses_what_the_guard_would_ask_about(pagr, claude, guarded):
    result = claude.start_headless("edit unasked", "acceptEdits").result()

    assert len(result["permission_denials"]) == 3
    assert (guarded(), pagr.endings()) == ({"ordinary"}, [])

"""However the bridge ended, a stop denies what was waiting, and says only what it did."""

import os
import signal
import sqlite3
import subprocess
from contextlib import closing

import pytest

from pagr.cli import lifecycle
from pagr.services import locks, processes
from tools.drivers.scratch import PAGR, wait_until

CLAIM = "waiting is denied"


@pytest.fixture
def hook(pagr):
    """It has been told that the bridge holds its request."""
    waiting = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.pending()
    return waiting


def assert_denied_for_the_stop(hook):
    decision = hook.decision(patience=10)
    assert decision["behavior"] == "deny" and "Pagr was stopped" in decision["message"]


def test_a_yes_that_was_queued_for_a_killed_bridge_allows_nothing(pagr, telegram, hook):
    prompt = telegram.wait_for("Wants to run")["message_id"]
    pagr.kill("bridge")
    telegram.say("yes", reply_to=prompt)
    telegram.say("help")
    telegram.wait_for("lists what is waiting")

    assert CLAIM in pagr.scratch.pagr("down").stdout

    assert_denied_for_the_stop(hook)
    with closing(sqlite3.connect(pagr.home.database)) as gateway:
        assert gateway.execute("SELECT outcome FROM approvals").fetchall() == [("denied",)]
    pagr.up()
    story = [event["type"].removeprefix("approval.") for event in pagr.events("approval.")]
    assert story == ["requested", "abandoned", "delivered"]


@pytest.mark.parametrize("command", [("logout",), ("uninstall", "--yes")], ids=" ".join)
def test_with_both_killed(pagr, hook, command):
    pagr.kill("bridge", "gateway")

    assert CLAIM in pagr.scratch.pagr(*command).stdout

    assert_denied_for_the_stop(hook)
    assert [outcome for outcome, _ in pagr.endings()] == ["denied"]
    assert not locks.is_held(pagr.home, "bridge")


def test_a_frozen_bridge_is_killed_and_its_requests_denied(pagr, hook, monkeypatch, capsys):
    monkeypatch.setattr(processes, "_STOP_SECONDS", 2)
    os.kill(locks.holder(pagr.home, "bridge"), signal.SIGSTOP)

    lifecycle.down()

    assert CLAIM in capsys.readouterr().out
    assert_denied_for_the_stop(hook)


@pytest.mark.parametrize("command", [("up", "--yes", "--foreground"), ("daemon", "supervise")])
def test_what_keeps_pagr_running_denies_as_it_stops(pagr, hook, command):
    pipes = {"stdout": subprocess.PIPE, "text": True, "env": pagr.scratch.env}
    with subprocess.Popen([PAGR, *command], cwd=pagr.repo, **pipes) as keeper:
        try:
            if "up" in command:
                next(line for line in keeper.stdout if "until Ctrl-C" in line)
            else:
                wait_until(lambda: locks.is_held(pagr.home, "supervisor"), "the supervisor")
            keeper.send_signal(signal.SIGSTOP)  # So that it cannot start another bridge.
            pagr.kill("bridge")
        finally:
            keeper.send_signal(signal.SIGTERM)
            keeper.send_signal(signal.SIGCONT)
            keeper.communicate(timeout=60)
    assert_denied_for_the_stop(hook)


def test_an_allow_that_the_agent_had_not_got_is_not_handed_over(pagr, telegram, hook):
    prompt = telegram.wait_for("Wants to run")["message_id"]
    hook.process.send_signal(signal.SIGSTOP)
    telegram.say("yes", reply_to=prompt)
    pagr.pending(0)
    pagr.kill("bridge")
    hook.process.kill()

    pagr.scratch.pagr("down")

    records = pagr.scratch.json_lines("log", "tail", "-n", "99")
    batches = {record["event"]["type"]: record["batch"] for record in records}
    assert batches["approval.unconfirmed"] == batches["bridge.started"]  # Before any can return.


def test_a_deny_that_cannot_be_recorded_is_not_claimed_and_still_holds(pagr, telegram, hook):
    prompt = telegram.wait_for("Wants to run")["message_id"]
    hook.process.send_signal(signal.SIGSTOP)  # It misses the stop, and returns to the next bridge.
    awake = pagr.agent.ask("pnpm add ky")
    telegram.wait_for("pnpm add ky")
    pagr.kill("bridge")
    telegram.say("yes", reply_to=prompt)
    file = next(pagr.home.event_log.iterdir())
    sound = file.read_bytes()
    file.write_bytes(b"?" + sound[1:])

    down = pagr.scratch.pagr("down")

    assert CLAIM not in down.stdout and file.name in down.stderr
    assert_denied_for_the_stop(awake)
    file.write_bytes(sound)
    pagr.up()
    hook.process.send_signal(signal.SIGCONT)
    assert_denied_for_the_stop(hook)

    later = pagr.agent.ask("pnpm add later")
    waiting = pagr.pending()
    pagr.kill("bridge")
    pagr.up()
    assert pagr.pending() == waiting and later.is_waiting


def test_an_agent_is_denied_although_the_log_is_gone(pagr, hook):
    pagr.kill("bridge")
    pagr.home.event_log.rename(pagr.home.root / "elsewhere")

    down = pagr.scratch.pagr("down")

    assert_denied_for_the_stop(hook)
    assert CLAIM not in down.stdout and not pagr.home.event_log.exists()

"""`pagr ask`, as a script runs it."""

import json
import subprocess

import pytest

from tools.drivers.scratch import PAGR


@pytest.fixture
def ask(pagr):
    started = []

    def start(*args):
        options = {"cwd": pagr.repo, "env": pagr.scratch.env, "text": True}
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        started.append(subprocess.Popen([PAGR, "ask", *args], **options, **pipes))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


@pytest.mark.parametrize(("reply", "code"), [("yes", 0), ("no, not today", 1)])
def test_only_an_allow_exits_0_and_nothing_runs(pagr, telegram, ask, reply, code):
    asking = ask("--json", "--", "sh", "-c", "touch marker")
    assert "Script\nWants to run: sh -c 'touch marker'" in telegram.wait_for("Wants")["text"]
    telegram.say(reply)
    output, complaint = asking.communicate(timeout=20)
    assert (asking.returncode, json.loads(output)["decision"]) == (code, ["allow", "deny"][code])
    assert ("not today" in complaint) == bool(code)
    assert not (pagr.repo / "marker").exists()
    assert [row["provider"] for row in pagr.scratch.json_lines("replay")] == ["script"]


def test_it_outlives_a_bridge_restart(pagr, telegram, ask):
    asking = ask("--", "pnpm add zod")
    telegram.wait_for("Wants")
    pagr.kill("bridge")
    pagr.up()
    telegram.say("yes")
    assert asking.wait(20) == 0


def test_an_allow_is_confirmed_on_stderr_alone(pagr):
    pagr.set("smart-approvals", "on")
    run = pagr.scratch.pagr("ask", "--", "git", "status", cwd=pagr.repo)
    assert (run.stdout, run.stderr) == ("", "✓ Allowed. Pagr itself runs nothing.\n")


def test_what_pagr_cannot_take_is_no_allow(pagr):
    assert "not in a registered" in pagr.scratch.pagr("ask", "--", "ls", expect=5).stderr
    pagr.scratch.pagr("ask", "--", " ", cwd=pagr.repo, expect=2)
    pagr.scratch.pagr("down")
    assert "not running" in pagr.scratch.pagr("ask", "ls", cwd=pagr.repo, expect=3).stderr

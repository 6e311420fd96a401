"""What the first `pagr up` recommends, in a real terminal and without one."""

import json
import os
import pty
import shutil
import subprocess
from contextlib import ExitStack, suppress

import pytest

from events.standing import WrittenRule
from pagr.cli.first_run import is_first_up
from pagr.state.home import Home
from pagr.state.rule_file import RuleFile
from tests.compatibility.released import FIXTURE
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR

SMART, PRESET = "Turn smart approvals on?", "Allow @local-work?"
QUESTIONS = "Always send questions and plans?"
LOCAL_WORK = WrittenRule("allow", "@local-work")


@pytest.fixture
def fresh(scratch):
    """Not yet started, and with no agent whose hooks would be asked about."""
    with ExitStack() as stack:
        yield stack.push(RunningPagr(scratch))


def up_in_a_terminal(pagr, keys=b"", *options):
    ours, theirs = pty.openpty()
    os.write(ours, keys)
    command = [PAGR, "up", "--port", "0", *options]
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run(command, env=pagr.scratch.env, cwd=pagr.repo, timeout=60, check=True, **streams)
    os.close(theirs)
    screen = b""
    with suppress(OSError):  # How Linux ends a closed terminal's output.
        while piece := os.read(ours, 65536):
            screen += piece
    os.close(ours)
    return screen.decode()


def chosen(pagr):
    smart = json.loads(pagr.home.policy.read_text())["smartApprovalsTierA"]
    return smart, RuleFile(pagr.home).load() == (LOCAL_WORK,)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [(b"y\ny\nn\n", (True, True)), (b"n\ny\ny\n", (False, True)), (b"\n\n\n", (False, False))],
)
def test_a_terminal_is_asked_one_question_for_each_and_only_once(fresh, keys, expected):
    screen = up_in_a_terminal(fresh, keys)

    assert (screen.count(SMART), screen.count(PRESET)) == (1, 1)
    assert "denied when they expire" in screen and "git commit" in screen
    assert chosen(fresh) == expected
    assert screen.count(QUESTIONS) == 1 and "may quote your code" in screen
    assert fresh.scratch.json_lines("settings")[0]["send-questions"] == keys.endswith(b"y\n")
    assert "Recommended" not in up_in_a_terminal(fresh)


@pytest.mark.parametrize("with_yes", [False, True])
def test_unasked_nothing_is_turned_on_and_one_line_says_how(fresh, with_yes):
    if with_yes:
        said = up_in_a_terminal(fresh, b"", "--yes")
    else:
        said = fresh.scratch.pagr("up", "--port", "0", cwd=fresh.repo, stdin="y\ny\n").stdout

    (line,) = (line for line in said.splitlines() if "Recommended" in line)
    assert "smart-approvals on" in line and "rules add allow @local-work --everywhere" in line
    assert chosen(fresh) == (False, False)
    assert "Recommended" not in up_in_a_terminal(fresh)


def test_what_was_chosen_beforehand_is_not_asked(fresh):
    fresh.set("smart-approvals", "on")
    fresh.set("send-questions", "on")
    RuleFile(fresh.home).edit([LOCAL_WORK], [])
    assert "Recommended" not in up_in_a_terminal(fresh)


@pytest.mark.parametrize("machine", ["desk", "laptop"])
def test_an_upgraded_home_has_had_its_first_run(scratch, machine):
    shutil.copytree(FIXTURE / machine / "state", scratch.state)
    assert not is_first_up(Home(scratch.state))


def test_a_machine_that_has_only_paired_has_not(scratch):
    shutil.copytree(FIXTURE / "laptop/state", scratch.state)
    (scratch.state / "projects.json").unlink()
    assert is_first_up(Home(scratch.state))


def test_away_warns_while_smart_approvals_are_off(scratch):
    assert "waits unseen" in scratch.pagr("away").stderr
    scratch.pagr("settings", "set", "smart-approvals", "on")
    assert scratch.pagr("away").stderr == ""

"""What counts as work in progress, and holding off sleep for it, against stand-in programs."""

import json
import os
import subprocess

import pytest
import trio

from actors.transport.work import Work
from pagr.agents.claude import at_work as claude
from pagr.agents.claude.payloads import ClaudeInput
from pagr.agents.codex import at_work as codex
from pagr.agents.codex.hook_input import CodexInput
from pagr.agents.codex.threads import Threads, _Notice, _Status
from pagr.bridge.awake import LINGER_SECONDS, Awake
from pagr.system import power


@pytest.fixture
async def work(nursery, autojump_clock):
    made = Work(lambda: False, lambda _: None)
    nursery.start_soon(made.run)
    return made


@pytest.fixture
def notes(scratch_home):
    (scratch_home / "stand-ins").mkdir()
    return scratch_home / "stand-ins"


def claude_hook(work, home, name, pid=None, status=None):
    pid = pid or os.getpid()
    if status:
        (home / ".claude/sessions").mkdir(parents=True, exist_ok=True)
        (home / f".claude/sessions/{pid}.json").write_text(json.dumps({"status": status}))
    if name:
        event = ClaudeInput(hook_event_name=name, session_id="s")
        claude.note_turn(work, {"HOME": str(home), "CLAUDE_PID": str(pid)}, event)


async def test_a_claude_turn_lasts_from_a_tool_call_to_its_stop(autojump_clock, work, scratch_home):
    claude_hook(work, scratch_home, "PreToolUse", status="busy")
    await trio.sleep(3600)
    assert work.in_progress
    claude_hook(work, scratch_home, "Stop")
    claude_hook(work, scratch_home, "SubagentStop")
    assert not work.in_progress


async def test_a_claude_turn_pauses_at_a_dialog_and_ends_at_an_interrupt(
    autojump_clock, work, scratch_home
):
    claude_hook(work, scratch_home, "PreToolUse")
    for status, counts in (("waiting", False), ("busy", True), ("idle", False), ("busy", False)):
        claude_hook(work, scratch_home, None, status=status)
        await trio.sleep(6)
        assert work.in_progress == counts


@pytest.fixture
def dead_pid():
    with subprocess.Popen(["true"]) as process:
        return process.pid


async def test_a_killed_or_suspended_claude_does_not_count_for_ever(
    autojump_clock, work, scratch_home, dead_pid
):
    for pid, seconds in ((dead_pid, 6), (os.getpid(), 4 * 3600 + 6)):
        claude_hook(work, scratch_home, "PreToolUse", pid, "busy")
        assert work.in_progress
        await trio.sleep(seconds)
        assert not work.in_progress


async def test_a_turn_that_only_hooks_show_lapses(autojump_clock, work):
    codex.note_turn(work, CodexInput("PostToolUse", "s"))
    codex.note_turn(work, CodexInput("Interrupt", "s"))
    assert not work.in_progress
    codex.note_turn(work, CodexInput("PostToolUse", "s"))
    await trio.sleep(890)
    assert work.in_progress
    await trio.sleep(20)
    assert not work.in_progress


async def test_a_codex_thread_counts_while_its_server_says_that_it_is_active(autojump_clock, work):
    active = codex.ActiveThreads(work)
    threads = Threads(None, None, None, set(), active)
    for status in ("active", "idle", "active"):
        threads._status_changed(_Notice("t", _Status(status)))
        await trio.sleep(3600)
        assert work.in_progress == (status == "active")
    active.forget_all()
    await trio.sleep(6)
    assert not work.in_progress


class Machine:
    def __init__(self, nursery, work, mark):
        self.holds, self.on_mains, self.refusal = 0, True, None
        self.awake = Awake(work, mark, self.hold, self.is_on_mains)
        nursery.start_soon(self.awake.run)

    async def hold(self, on_held):
        self.holds += 1
        if self.refusal:
            raise power.CannotHold(self.refusal)
        on_held(None)
        await trio.sleep_forever()

    async def is_on_mains(self):
        return self.on_mains


@pytest.fixture
async def machine(nursery, work, tmp_path, monkeypatch):
    async def at_once(function, *args, **options):  # The clock would jump past a thread.
        return function(*args)

    monkeypatch.setattr("trio._path.run_sync", at_once)
    return Machine(nursery, work, tmp_path / "off")


async def test_one_hold_serves_a_string_of_turns_and_none_an_idle_machine(
    autojump_clock, work, machine
):
    await trio.sleep(600)
    assert machine.holds == 0
    for _ in range(20):
        work.turn_seen("codex", "s")
        await trio.sleep(1)
        work.turn_ended("codex", "s")
        await trio.sleep(LINGER_SECONDS - 1)
    assert (machine.holds, machine.awake.held_for) == (1, "work")
    await trio.sleep(2)
    assert machine.awake.held_for is None


async def test_away_holds_only_on_mains(autojump_clock, work, machine):
    work.set_wishes(keep_awake=True, away=True)
    for machine.on_mains in (True, False, True):
        await trio.sleep(31)
        assert machine.awake.held_for == ("away" if machine.on_mains else None)
    work.set_wishes(keep_awake=True, away=False)
    await trio.sleep(1)
    assert machine.awake.held_for is None


async def test_the_setting_lets_go_at_once_and_outlasts_a_restart(
    autojump_clock, nursery, work, machine, tmp_path
):
    work.turn_seen("codex", "s")
    await trio.sleep(1)
    work.set_wishes(keep_awake=False, away=True)
    await trio.sleep(1)
    assert (machine.holds, machine.awake.held_for) == (1, None)
    later = Work(lambda: True, lambda _: None)
    later.review()
    restarted = Machine(nursery, later, tmp_path / "off")
    await trio.sleep(60)
    assert restarted.holds == 0


async def test_a_refusal_is_reported_and_seldom_tried_again(autojump_clock, work, machine):
    machine.refusal = "no"
    work.turn_seen("codex", "s")
    await trio.sleep(290)
    assert (machine.holds, machine.awake.held_for, machine.awake.problem) == (1, None, "no")
    machine.refusal = None
    await trio.sleep(20)
    assert (machine.awake.held_for, machine.awake.problem) == ("work", None)


@pytest.mark.parametrize(
    "platform, call", [("darwin", "caffeinate -i cat"), ("linux", "--what=idle:sleep")]
)
async def test_each_platform_holds_with_its_program_and_leaves_no_process(notes, platform, call):
    assert not (await power.try_holding(platform)).is_partial
    (line,) = (notes / "calls").read_text().splitlines()
    assert call in line
    with pytest.raises(ProcessLookupError):
        os.kill(int(line.split()[0]), 0)


async def test_a_session_that_may_not_hold_sleep_holds_idle(notes):
    (notes / "refuse").write_text("idle:sleep\n")
    assert (await power.try_holding("linux")).is_partial


@pytest.mark.parametrize("platform", ["darwin", "linux"])
async def test_a_refusing_or_missing_program_is_named(notes, monkeypatch, platform):
    (notes / "refuse").write_text("cat\n")
    with pytest.raises(power.CannotHold, match=r"refused .*Access denied"):
        await power.try_holding(platform)
    monkeypatch.setenv("PATH", str(notes))
    with pytest.raises(power.CannotHold, match="is not on the PATH"):
        await power.try_holding(platform)
    assert not await power.is_on_mains("darwin")


async def test_a_mac_is_asked_where_its_power_comes_from(notes):
    assert await power.is_on_mains("darwin")
    (notes / "battery").touch()
    assert not await power.is_on_mains("darwin")


DRAINING = {"type": "Battery", "status": "Discharging"}


@pytest.mark.parametrize(
    "supplies, on_mains",
    [
        ([], True),
        ([DRAINING | {"scope": "Device"}], True),
        ([DRAINING], False),
        ([{"type": "Battery", "status": "Full"}], True),
        ([{"type": "Battery"}], False),
        ([DRAINING, {"type": "Mains", "online": "0"}], False),
        ([DRAINING, {"type": "Mains", "online": "0"}, {"type": "USB", "online": "1"}], True),
    ],
)
async def test_linux_reads_its_power_supplies(tmp_path, supplies, on_mains):
    for number, supply in enumerate(supplies):
        (folder := tmp_path / "supplies" / str(number)).mkdir(parents=True)
        for name, value in supply.items():
            (folder / name).write_text(f"{value}\n")
    assert await power.is_on_mains("linux", tmp_path / "supplies") == on_mains

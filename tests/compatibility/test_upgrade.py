"""A home that the real release made and left running, and then today's code."""

from pathlib import Path

import pytest

from tools.drivers.scratch import PAGR, wait_until
from tools.release.installing import Environment
from tools.release.machine import HOOK_FILES, SERVICES, UNIT, Machine, reply


@pytest.fixture
def installed(tmp_path, released_build):
    return Environment(tmp_path / "venv", released_build)


@pytest.fixture
def machine(scratch_home, installed, telegram):
    """It is supervised, and `machine.waiting` has been texted and not answered."""
    with Machine(scratch_home, installed.pagr) as machine:
        machine.repo = machine.repository()
        machine.pagr("up", "--yes", "--port", "0", cwd=machine.repo)
        machine.link(telegram)
        machine.pagr("daemon", "install")
        machine.waiting = machine.ask(machine.repo, "pnpm add zod")
        telegram.wait_for("pnpm add zod")
        yield machine


def installed_files(machine):
    return [(machine.home / name).read_text() for name in (UNIT, *HOOK_FILES.values())]


def pids(machine):
    return {machine.pid(service) for service in SERVICES} - {None}


def allow_and_deny(machine, telegram, word):
    for agent, text, behavior in (("claude", "yes", "allow"), ("codex", "no", "deny")):
        hook = machine.ask(machine.repo, f"npm install {word}-{agent}", agent)
        reply(telegram, f"{word}-{agent}", text)
        assert hook.behavior() == behavior


def allow_what_waited(machine, telegram):
    assert machine.waiting.is_waiting
    reply(telegram, "pnpm add zod", "yes")
    assert machine.waiting.behavior() == "allow"
    (row,) = (row for row in machine.json_lines("replay") if row["preview"] == "pnpm add zod")
    assert (row["outcome"], row["decidedBy"]) == ("allowed", "text")


def test_the_old_processes_work_on_until_a_login_replaces_them(
    machine, installed, todays_build, telegram
):
    files, bridge = installed_files(machine), machine.pid("bridge")

    installed.install(todays_build)

    (pending,) = machine.printed("status")["pending"]
    assert pending["preview"] == "pnpm add zod"
    machine.pagr("settings", "set", "approval-timeout", "900")
    allow_and_deny(machine, telegram, "before")
    telegram.say("start claude on checkout-api: say Still here.")
    telegram.wait_for("finished: Still here.")
    assert machine.pid("bridge") == bridge

    machine.kill(*SERVICES)
    machine.log_in()

    machine.await_link()
    allow_what_waited(machine, telegram)
    allow_and_deny(machine, telegram, "after")
    assert installed_files(machine) == files


@pytest.mark.parametrize("place", ["the same place", "another place"])
def test_up_takes_over_and_keeps_what_waits(machine, installed, todays_build, telegram, place):
    old = pids(machine)
    if place == "the same place":
        installed.install(todays_build)
    else:
        machine.program = [Path(PAGR)]

    machine.pagr("up", "--yes", cwd=machine.repo)

    wait_until(lambda: len(pids(machine) - old) == len(SERVICES), "three new processes", 90)
    assert machine.await_link()["problems"] == []
    names_old_place = [str(installed.python) in text for text in installed_files(machine)]
    assert names_old_place == [place == "the same place"] * 3
    allow_what_waited(machine, telegram)
    allow_and_deny(machine, telegram, "after")
    machine.pagr("down")
    assert pids(machine) == set()


def test_the_old_gateway_outlives_a_command_of_todays(scratch_home, installed, telegram):
    """Without a login service, nothing would start it again."""
    with Machine(scratch_home, installed.pagr) as machine:
        machine.serve()
        machine.link(telegram)
        machine.program = [Path(PAGR)]
        machine.pagr("status")
        told = len(telegram.sent)

        telegram.say("status")

        wait_until(lambda: telegram.sent[told:] or not machine.pid("gateway"), "an answer")
        assert telegram.sent[told:]

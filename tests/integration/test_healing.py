"""After a plain `pagr up`, a process that dies or freezes is replaced, and what waits lives on."""

import os
import shutil
import signal
import subprocess
from pathlib import Path

import pytest

from events.errors import PagrError
from pagr.services import control, locks
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR, wait_until

PROCESSES = ("bridge", "gateway", "supervisor")


@pytest.fixture
def pagr(scratch):
    with RunningPagr(scratch, supervised=True) as running:
        wait_until(lambda: seen_by_supervisor(running), "the supervisor to look")
        yield running


def seen_by_supervisor(pagr):
    """It has set out on its rounds once it sleeps."""
    pid = locks.holder(pagr.home, "supervisor")
    return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].startswith("S")


def processes_of(home):
    found = []
    for folder in Path("/proc").glob("[0-9]*"):
        try:
            if b"PAGR_HOME=%b\0" % bytes(home.root) in (folder / "environ").read_bytes():
                found.append(int(folder.name))
        except OSError:
            continue
    return found


def replaced(pagr, service, pid):
    def is_new():
        status = control.call_if_running(pagr.home, service, "status")
        return status and status["pid"] != pid

    wait_until(is_new, f"a new {service}", 60)


def restarts(pagr):
    (status,) = pagr.scratch.json_lines("status")
    return {restart["service"]: restart["cause"] for restart in status["restarts"]}


@pytest.mark.parametrize("service", ["bridge", "gateway"])
@pytest.mark.parametrize(
    ("harm", "cause"),
    [(signal.SIGKILL, "crashed or been killed"), (signal.SIGSTOP, "stopped answering")],
    ids=["killed", "frozen"],
)
def test_a_waiting_request_is_still_answered_by_text(pagr, telegram, service, harm, cause):
    hook = pagr.agent.ask("pnpm add zod")
    prompt = telegram.wait_for("Wants to run")["message_id"]
    telegram.say("help")  # Once this is answered, the gateway knows that its prompt arrived.
    telegram.wait_for("lists what is waiting")
    pid = locks.holder(pagr.home, service)

    os.kill(pid, harm)
    telegram.say("yes", reply_to=prompt)

    assert hook.decision(patience=90)["behavior"] == "allow"
    assert pid not in processes_of(pagr.home)
    assert list(restarts(pagr)) == [service] and cause in restarts(pagr)[service]
    assert [event["type"] for event in pagr.events("approval.decided")] == ["approval.decided"]


def test_up_keeps_one_supervisor_and_down_leaves_no_process(pagr):
    running = {locks.holder(pagr.home, name) for name in PROCESSES}
    pagr.up()
    assert set(processes_of(pagr.home)) == running

    pagr.scratch.pagr("down")

    wait_until(lambda: not processes_of(pagr.home), "the last to exit")


@pytest.mark.parametrize("harm", [signal.SIGKILL, signal.SIGSTOP], ids=["restarting", "frozen"])
def test_down_in_the_middle_of_trouble_denies_and_leaves_no_process(pagr, harm):
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    known = set(processes_of(pagr.home))
    victims = ("bridge", "gateway") if harm == signal.SIGKILL else ("supervisor",)
    for pid in [locks.holder(pagr.home, name) for name in victims]:
        os.kill(pid, harm)
    if harm == signal.SIGKILL:
        wait_until(lambda: set(processes_of(pagr.home)) - known, "a restart to begin")

    assert "waiting is denied" in pagr.scratch.pagr("down").stdout

    assert hook.behavior() == "deny"
    wait_until(lambda: not processes_of(pagr.home), "the last to exit")


def test_a_restart_does_not_hide_that_the_log_was_deleted(pagr):
    pid = locks.holder(pagr.home, "bridge")
    shutil.rmtree(pagr.home.event_log)
    pagr.agent.ask("pnpm add zod")
    replaced(pagr, "bridge", pid)

    assert "deleted, moved or replaced" in pagr.scratch.pagr("status").stderr
    assert "deleted, moved or replaced" in pagr.scratch.pagr("doctor", expect=None).stdout
    assert "deleted, moved or replaced" in pagr.up().stderr
    assert restarts(pagr) == {}


def test_no_restart_goes_on_without_the_database(pagr):
    pagr.home.database.unlink()
    said = pagr.home.diagnostics / "supervisor.log"
    wait_until(lambda: said.exists() and said.read_text().count("starting") > 1, "two tries", 60)

    def is_named():
        return "gateway.db was deleted" in pagr.scratch.pagr("status", expect=None).stderr

    assert wait_until(is_named, "the cause") and not pagr.home.database.exists()


def test_it_ends_once_its_home_is_deleted(pagr):
    wait_until(lambda: shutil.rmtree(pagr.home.root, True) or not pagr.home.root.exists(), "that")

    wait_until(lambda: not processes_of(pagr.home), "all three to end", 60)
    assert not pagr.home.root.exists()


def test_a_managers_supervisor_takes_over_and_the_services_run_on(pagr):
    services = {locks.holder(pagr.home, name) for name in ("bridge", "gateway")}
    with subprocess.Popen([PAGR, "daemon", "supervise"], env=pagr.scratch.env) as managed:
        try:
            wait_until(lambda: locks.holder(pagr.home, "supervisor") == managed.pid, "it")
            pagr.up()
            assert {locks.holder(pagr.home, name) for name in PROCESSES} == {*services, managed.pid}
        finally:
            managed.terminate()
    assert managed.returncode == 0
    assert not any(locks.is_held(pagr.home, name) for name in PROCESSES)


def test_the_supervisor_loads_no_library(pagr):
    maps = Path(f"/proc/{locks.holder(pagr.home, 'supervisor')}/maps").read_text()
    assert "site-packages" not in maps and "sqlite" not in maps


def test_a_frozen_service_is_not_met_with_advice_that_denies_what_waits(pagr):
    os.kill(locks.holder(pagr.home, "bridge"), signal.SIGSTOP)
    for advice in ("Pagr restarts it", "`pagr up` restarts it"):
        with pytest.raises(PagrError) as silence:
            control.call(pagr.home, "bridge", "status", 0.1)
        assert advice in silence.value.hint and "down" not in silence.value.hint
        pagr.end_supervisor()


def test_status_and_doctor_say_when_nothing_would_restart_it(pagr):
    assert "Nothing restarts" not in pagr.scratch.pagr("status").stderr
    assert "restarted after a crash" in pagr.scratch.pagr("doctor", expect=None).stdout
    pagr.end_supervisor()
    assert "Nothing restarts Pagr" in pagr.scratch.pagr("doctor", expect=None).stdout
    assert "Nothing restarts Pagr" in pagr.scratch.pagr("status").stderr

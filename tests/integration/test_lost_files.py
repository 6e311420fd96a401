"""Files that go missing under Pagr are noticed, named truly, and got over."""

import os
import shutil
import signal
import subprocess
from contextlib import suppress

import pytest

from pagr.services import control, locks
from pagr.state.config_file import read_config
from tools.drivers.scratch import wait_until

SERVICES = ("bridge", "gateway")
PASSWORD = "correct horse"


def is_alive(pid):
    """A service that nobody has reaped yet holds no files."""
    with suppress(FileNotFoundError, ProcessLookupError):
        return bool(os.listdir(f"/proc/{pid}/fd"))
    return False


@pytest.fixture
def first_pair(pagr):
    if not os.path.isdir("/proc/self"):
        pytest.skip("this needs /proc")
    pids = {locks.holder(pagr.home, service) for service in SERVICES}
    yield pids
    for pid in filter(is_alive, pids):
        os.kill(pid, signal.SIGKILL)


def status_problems(pagr):
    return " ".join(pagr.scratch.json_lines("status")[0]["problems"])


def doctor_says(pagr):
    return pagr.scratch.pagr("doctor", expect=None).stdout


def turn_step_up_on(pagr):
    pagr.scratch.pagr("password", "--stdin", stdin=f"{PASSWORD}\n")
    pagr.set("high-risk-by-text", "off")


def step_up_is_on(pagr):
    return not control.call(pagr.home, "bridge", "status")["policy"]["highRiskByText"]


def test_up_registers_again_what_a_queued_removal_takes(pagr, dashboard):
    shop = pagr.scratch.repository("shop-v2")
    pagr.scratch.pagr("project", "add", shop, "--name", "shop", "--alias", "store")
    (known,) = pagr.scratch.json_lines("project", "list")
    (old,) = (record for record in known if record["displayName"] == "shop")
    wait_until(lambda: old["projectId"] in dashboard.get("/projects").text, "the gateway to hear")
    pagr.kill("bridge")
    device = read_config(pagr.home).device_id
    for record in known:
        dashboard.post("/projects/remove", device=device, project=record["projectId"])

    said = pagr.scratch.pagr("up", "--yes", cwd=shop)

    ((new,),) = pagr.scratch.json_lines("project", "list")
    assert (new["displayName"], new["aliases"], new["path"]) == ("shop", ["store"], str(shop))
    assert "looking after" not in said.stdout and "registered shop again" in said.stdout
    assert "checkout-api was removed in the dashboard" in said.stderr
    pagr.another_agent(shop).ask("pnpm add zod")
    pagr.pending()
    assert "looking after shop" in pagr.scratch.pagr("up", "--yes", cwd=shop).stdout


def test_status_names_a_moved_project_and_an_empty_registry(pagr):
    pagr.repo.rename(pagr.repo.with_name("moved"))
    assert f"{pagr.repo}, is gone" in status_problems(pagr)
    pagr.scratch.pagr("project", "remove", "checkout-api")
    assert "No project is registered" in status_problems(pagr)


@pytest.mark.parametrize("lose", [shutil.rmtree, lambda log: log.rename(log.with_name("old"))])
def test_a_lost_log_gets_its_true_cause(pagr, lose):
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()

    lose(pagr.home.event_log)
    assert "its log is gone" in status_problems(pagr)
    pagr.agent.ask("pnpm add ky")

    assert hook.behavior() == "deny"
    pagr.await_exit("bridge")
    said = pagr.scratch.pagr("status", expect=3).stderr
    assert "deleted, moved or replaced" in said and "begins a new" in said and "space" not in said
    pagr.up()
    pagr.agent.ask("pnpm add later")
    pagr.pending()


@pytest.mark.parametrize("running", [True, False], ids=["running", "down"])
def test_a_deleted_database_is_noticed_and_step_up_stays(pagr, running):
    if not running:
        pagr.scratch.pagr("down")  # So no bridge ever hears that step-up is on.
    turn_step_up_on(pagr)

    pagr.home.database.unlink()

    assert "gateway.db was deleted" in pagr.scratch.pagr("settings", expect=1).stderr
    pagr.await_exit("gateway")
    assert "gateway.db was deleted" in pagr.scratch.pagr("status", expect=None).stderr
    assert "gateway.db was deleted" in doctor_says(pagr)
    assert not pagr.home.database.exists()
    said = pagr.up().stderr
    assert "gateway.db was deleted" in said and "`pagr password`" in said
    assert step_up_is_on(pagr)
    assert "gateway.db" not in (problems := status_problems(pagr)) and "`pagr password`" in problems


@pytest.mark.parametrize("running", [True, False], ids=["running", "down"])
def test_an_older_copy_of_the_database_is_noticed_and_step_up_stays(pagr, running):
    pagr.scratch.pagr("down")
    pagr.set("text-delay", "3")  # No bridge has had this, so the copy would overrule one.
    copy = shutil.copy(pagr.home.database, pagr.scratch.home / "copy")
    pagr.up()
    turn_step_up_on(pagr)
    if not running:
        pagr.scratch.pagr("down")

    os.replace(copy, pagr.home.database)

    pagr.await_exit("gateway")
    assert "gateway.db was replaced" in pagr.scratch.pagr("status", expect=None).stderr
    assert "gateway.db was replaced" in pagr.up().stderr
    assert step_up_is_on(pagr) and pagr.scratch.json_lines("settings")[0]["text-delay"] == 3


def test_a_database_from_before_stamps_is_known_by_the_pairing_and_then_stamped(pagr):
    pagr.kill(*SERVICES)
    pagr.home.stamp.unlink()
    away = pagr.home.database.rename(pagr.scratch.home / "away")
    assert "gateway.db was deleted" in pagr.scratch.pagr("settings", expect=1).stderr

    away.rename(pagr.home.database)

    pagr.scratch.pagr("settings")
    assert pagr.home.stamp.exists()


def test_a_database_that_is_put_back_has_lost_nothing(pagr):
    pagr.set("text-delay", "3")
    away = pagr.home.database.rename(pagr.scratch.home / "away")
    pagr.await_exit("gateway")
    away.rename(pagr.home.database)

    assert "gateway.db" not in pagr.up().stderr
    assert pagr.scratch.json_lines("settings")[0]["text-delay"] == 3


@pytest.mark.parametrize("name", ["run", "."])
def test_up_starts_no_second_pair(pagr, first_pair, name):
    shutil.rmtree(pagr.home.root / name)

    pagr.up()

    serving = {control.call(pagr.home, service, "status")["pid"] for service in SERVICES}
    assert set(filter(is_alive, first_pair)) <= serving
    pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.scratch.pagr("log", "verify")


@pytest.mark.parametrize("name", ["run", "."])
def test_down_finds_services_that_could_not_take_their_locks_again(pagr, first_pair, name):
    for pid in first_pair:
        os.kill(pid, signal.SIGSTOP)
    shutil.rmtree(pagr.home.root / name)
    assert {locks.holder(pagr.home, service) for service in SERVICES} == first_pair
    for pid in first_pair:
        os.kill(pid, signal.SIGCONT)

    pagr.scratch.pagr("down")

    wait_until(lambda: not any(map(is_alive, first_pair)), "both to end", 5)
    assert pagr.home.root.exists() == (name == "run")


def test_hooks_get_through_again_unaided_and_what_waits_stays(pagr, first_pair):
    hook = pagr.agent.ask("pnpm add zod")
    pagr.pending()

    pagr.home.socket("bridge").unlink()
    shutil.rmtree(pagr.home.run)

    wait_until(lambda: control.call_if_running(pagr.home, "bridge", "status"), "a new socket", 10)
    pagr.agent.ask("pnpm add ky")
    pagr.pending(2)
    assert hook.is_waiting


def test_a_process_named_by_a_lock_that_nobody_holds_is_left_alone(pagr):
    pagr.kill(*SERVICES)
    with subprocess.Popen(["cat"], stdin=subprocess.PIPE) as bystander:
        for lock in (pagr.home.lock("bridge"), pagr.home.spare_lock("bridge")):
            lock.write_text(f"{bystander.pid}\n")
        assert "was not running" in pagr.scratch.pagr("down").stdout
        assert bystander.poll() is None


def test_up_says_when_the_log_went_while_pagr_was_down(pagr):
    pagr.scratch.pagr("down")
    assert "no log" not in pagr.up().stderr
    pagr.scratch.pagr("down")
    shutil.rmtree(pagr.home.event_log)
    assert "no log" in pagr.up().stderr

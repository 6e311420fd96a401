"""Real processes: holding off sleep through a stand-in program, and an order that is kept."""

import os
from contextlib import closing

from pagr.gateway.store.database import Store
from tools.drivers.dashboard_client import words
from tools.drivers.hook_runner import bash
from tools.drivers.scratch import wait_until


def is_gone(pid):
    try:
        os.kill(pid, 0)
        with open(f"/proc/{pid}/stat") as stat:  # An orphan may wait to be reaped.
            return stat.read().rpartition(") ")[2].startswith("Z")
    except (ProcessLookupError, FileNotFoundError):
        return True


def presence(pagr):
    with closing(Store.open(pagr.home.database)) as store:
        return store.presences.of(store.devices.embedded().id)


def test_a_waiting_request_holds_off_sleep_until_the_setting_or_a_kill_ends_it(pagr):
    (pagr.scratch.home / "stand-ins").mkdir()
    calls = pagr.scratch.home / "stand-ins/calls"

    def holder(count):
        wait_until(lambda: calls.exists() and calls.read_text().count("\n") == count, "a hold")
        return int(calls.read_text().splitlines()[-1].split()[0])

    pagr.agent.ask("pnpm add zod")
    first = holder(1)
    assert "keeping this machine awake" in pagr.scratch.pagr("status").stdout
    wait_until(lambda: presence(pagr).working, "the gateway to hear of the work")
    pagr.set("keep-awake", "off")
    wait_until(lambda: is_gone(first), "the hold to end")

    pagr.set("keep-awake", "on")
    second = holder(2)
    assert not is_gone(second)
    pagr.kill("bridge")
    wait_until(lambda: is_gone(second), "the hold to end with the bridge")

    (calls.parent / "refuse").write_text("cat\n")
    doctor = pagr.scratch.pagr("doctor", expect=None)
    assert "cannot keep this machine awake" in doctor.stdout + doctor.stderr


def test_a_bridge_that_dies_at_work_is_missed_after_a_real_minute(pagr, telegram):
    pagr.agent.event("PreToolUse", **bash("pnpm test")).output()
    wait_until(lambda: presence(pagr).working, "the gateway to hear of the turn")
    hook = pagr.agent.ask("pnpm add zod")  # The pretended agent has no process to keep it going.
    prompt = telegram.wait_for("pnpm add zod")
    pagr.kill("bridge")

    wait_until(lambda: presence(pagr).outage, "a minute to pass", patience=120)
    telegram.wait_for("has been unreachable since")
    pagr.up()
    telegram.wait_for("is back")
    telegram.say("no", reply_to=prompt["message_id"])
    assert hook.behavior() == "deny"
    assert sum("unreachable" in sent["text"] for sent in telegram.sent) == 1


def test_the_dashboard_keeps_an_order_and_down_is_known_to_be_orderly(pagr, dashboard):
    with closing(Store.open(pagr.home.database)) as store:
        device = store.devices.embedded().id
        wait_until(lambda: store.devices.projects(device), "the project")
        target = f"{device} {store.devices.projects(device)[0].project_id}"
    pagr.kill("bridge")
    wait_until(lambda: presence(pagr).lost_ms, "the link to drop")

    order = {"verb": "start", "target": target, "agent": "claude", "instruction": "<b>fix</b> it"}
    said = words(dashboard.post("/runs", **order))
    assert "Nothing was started" in said and "Kept as 1" in said
    assert "Kept for" in dashboard.read("/runs")
    assert "<b>fix" not in dashboard.http.get("/runs").text
    assert "Nothing was started" in words(dashboard.post("/runs", verb="retry", kept="1"))
    dashboard.post("/runs", verb="discard", kept="1")
    assert "Kept for" not in dashboard.read("/runs")

    pagr.up()
    pagr.scratch.pagr("down")
    assert presence(pagr).leaving == "stopped"

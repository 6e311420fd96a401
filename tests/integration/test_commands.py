"""`up`, `down`, `status`, `settings`, `channel`, `log` and `replay`, as a person runs them."""

import json
import signal
import socket
import stat
import subprocess

import pytest

from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import PAGR, wait_until
from tools.fakes.fake_telegram import FakeTelegram


def status(pagr):
    return pagr.scratch.json_lines("status")[0]


def test_up_is_safe_to_repeat(pagr):
    before, settings = status(pagr), (pagr.scratch.home / ".claude/settings.json").read_bytes()
    assert before["bridge"]["connected"] and before["gateway"]["url"].startswith(
        "http://127.0.0.1:"
    )

    pagr.up()

    assert status(pagr) == before
    assert (pagr.scratch.home / ".claude/settings.json").read_bytes() == settings
    assert len(pagr.scratch.json_lines("project", "list")[0]) == 1


def test_state_is_private(pagr):
    for path in (pagr.home.root, *pagr.home.root.rglob("*"), pagr.home.socket("bridge").parent):
        assert stat.S_IMODE(path.stat().st_mode) == (0o700 if path.is_dir() else 0o600), path


def test_down_stops_both_and_status_says_so(pagr):
    pagr.scratch.pagr("down")
    run = pagr.scratch.pagr("status", "--json", expect=3)
    assert json.loads(run.stdout)["gateway"]["url"] is None
    assert run.stderr == "error: The bridge is not running.\nhint: Start it with `pagr up`.\n"
    assert "not running" in pagr.scratch.pagr("down").stdout


def test_status_says_when_no_request_can_arrive(pagr):
    assert status(pagr)["problems"] == []
    pagr.scratch.pagr("hook", "uninstall")
    assert "pagr hook install" in status(pagr)["problems"][0]


def test_a_second_bridge_is_refused(pagr):
    assert "already running" in pagr.scratch.pagr("daemon", "run", expect=5).stderr


def test_a_busy_port_is_refused_and_nothing_is_left_running(scratch):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        run = scratch.pagr("up", "--port", str(busy.getsockname()[1]), expect=5)
    assert "--port" in run.stderr
    scratch.pagr("status", expect=3)


def test_foreground_stops_both_when_it_is_stopped(scratch):
    command = [PAGR, "up", "--foreground", "--port", "0"]
    with subprocess.Popen(command, env=scratch.env, cwd=scratch.home, stdout=subprocess.PIPE) as up:
        next(line for line in up.stdout if b"until Ctrl-C" in line)
        scratch.pagr("status")
        up.send_signal(signal.SIGINT)
        assert up.wait(30) == 0
    scratch.pagr("status", expect=3)


def test_a_setting_made_while_down_arrives_with_up(scratch):
    scratch.pagr("settings", "set", "approval-timeout", "45")
    with RunningPagr(scratch) as pagr:
        assert json.loads(pagr.home.policy.read_text())["approvalTimeoutSeconds"] == 45


def test_a_policy_edited_by_hand_is_adopted(pagr):
    pagr.scratch.pagr("down")
    pagr.home.policy.write_text('{"approvalTimeoutSeconds": 90, "mine": 1}')

    pagr.up()

    assert pagr.scratch.json_lines("settings")[0]["approval-timeout"] == 90
    assert json.loads(pagr.home.policy.read_text())["mine"] == 1


def test_a_corrupt_policy_is_the_strictest_and_is_not_overwritten(pagr):
    pagr.set("smart-approvals", "on")
    pagr.scratch.pagr("down")
    pagr.home.policy.write_text('{"smartApprovalsTierA": tru')

    pagr.up()
    pagr.agent.ask("git status")

    assert pagr.pending()[0]["tier"] == "A"
    assert "strictest policy" in status(pagr)["problems"][0]
    assert "line 1 column 25" in pagr.scratch.pagr("settings", expect=1).stderr
    pagr.scratch.pagr("settings", "set", "smart-approvals", "on", expect=1)
    assert pagr.home.policy.read_text() == '{"smartApprovalsTierA": tru'


def test_a_corrupt_registry_is_an_error_and_denies_nothing(pagr):
    waiting = pagr.agent.ask("pnpm add zod")
    pagr.pending()
    pagr.home.projects.write_text("{")

    assert pagr.agent.ask("git push").output() == b""

    assert "projects.json" in status(pagr)["problems"][0]
    assert waiting.is_waiting


@pytest.mark.parametrize(
    ("name", "value"),
    [("approval-timeout", "29"), ("approval-timeout", "-1"), ("smart-approvals", "2"), ("x", "on")],
)
def test_a_bad_setting_is_a_usage_error(scratch, name, value):
    assert "\nhint: " in scratch.pagr("settings", "set", name, value, expect=2).stderr


def test_a_bad_token_is_reported_without_being_shown(pagr):
    pagr.scratch.env["PAGR_TELEGRAM_TOKEN"] = "123:wrong-token"
    with FakeTelegram() as telegram:
        run = pagr.scratch.pagr("channel", "add", "telegram", "--api-url", telegram.url, expect=1)
    assert "token" in run.stderr and "wrong-token" not in run.stderr
    assert status(pagr)["channels"] == []


def test_the_log_is_json_lines_and_replay_lists_each_approval(pagr):
    pagr.set("smart-approvals", "on")
    pagr.agent.ask("git status").output()
    pagr.agent.ask("pnpm add zod")
    pagr.pending()

    first, second = pagr.scratch.json_lines("replay")

    assert (first["project"], first["provider"], first["tier"]) == ("checkout-api", "claude", "A")
    assert (second["preview"], second["outcome"]) == ("pnpm add zod", "pending")
    assert pagr.scratch.json_lines("replay", first["approvalId"][:12]) == [first]
    (segment,) = pagr.home.event_log.iterdir()
    assert (
        pagr.scratch.pagr("log", "tail", "-n", "2").stdout.splitlines()
        == (segment.read_text().splitlines()[-2:])
    )


def test_damage_stops_the_bridge_and_the_way_out_keeps_the_log(pagr):
    pagr.scratch.pagr("down")
    (segment,) = pagr.home.event_log.iterdir()
    damaged = segment.read_bytes().replace(b"bridge.started", b"bridge.startex")
    segment.write_bytes(damaged)

    for command in (["log", "verify"], ["replay"], ["up", "--port", "0"]):
        assert "record 2 " in pagr.scratch.pagr(*command, expect=1).stderr
    pagr.scratch.pagr("log", "set-aside")
    pagr.up()

    assert [path.read_bytes() for path in pagr.home.root.glob("log-set-aside-*/*")] == [damaged]


def test_a_repository_cannot_shadow_pagrs_packages(scratch):
    running = RunningPagr(scratch)
    for package in ("pagr", "actors", "events"):
        (running.repo / package).mkdir()
        (running.repo / package / "__init__.py").write_text(
            f"open({str(scratch.home / 'ran')!r}, 'w')"
        )
    scratch.env["PYTHONPATH"] = f".:{running.repo}"

    with running as pagr:
        pagr.agent.ask("pnpm add zod")
        wait_until(pagr.pending, "the request")

    assert not (scratch.home / "ran").exists()

"""`pagr doctor` against a running Pagr, with one thing or another broken."""

import json
import shlex
import shutil
import sys

import pytest

from tools.drivers.doctor_report import DoctorReport
from tools.drivers.scratch import wait_until


def doctor(pagr):
    return DoctorReport(pagr.scratch)


def settings_file(pagr):
    return pagr.scratch.home / ".claude/settings.json"


def edit_settings(pagr, change):
    settings = json.loads(settings_file(pagr).read_bytes())
    change(settings)
    settings_file(pagr).write_text(json.dumps(settings))


def follow_the_fix(pagr, said):
    command = next(part for part in said.split("`") if part.startswith("pagr "))
    pagr.scratch.pagr(*shlex.split(command)[1:])


def test_a_healthy_pagr_passes_and_the_probe_leaves_no_trace(pagr, telegram):
    pagr.set("text-delay", "0")
    pagr.scratch.pagr("up", "--yes", cwd=pagr.repo)  # With its supervisor.
    events, texts = pagr.events(), len(telegram.sent)

    report = doctor(pagr)

    assert {row["state"] for row in report.findings} == {"ok"}
    checks = {row["check"] for row in report.findings}
    assert checks >= {"claude-hook", "bridge", "gateway", "channels", "log", "projects", "policy"}
    assert not any(check.startswith("codex") for check in checks)
    assert "No problem was found" in pagr.scratch.pagr("doctor").stdout
    assert (pagr.events(), len(telegram.sent)) == (events, texts)


def test_an_agent_cannot_pass_a_request_off_as_a_probe(pagr):
    asking = pagr.agent.ask('echo {"pagrProbe":"x"} > /etc/x', pagrProbe="x", folder="/")
    assert pagr.pending() and asking.is_waiting


def test_a_machine_with_nothing_set_up_is_left_as_it_is(scratch):
    report = DoctorReport(scratch)
    assert report.failing == {"agents", "bridge", "gateway", "projects", "channels"}
    assert list(scratch.home.iterdir()) == []


def test_codex_is_probed_too_and_its_trust_is_not_guessed(pagr):
    (pagr.scratch.home / ".codex").mkdir()
    follow_the_fix(pagr, doctor(pagr).said("codex-hook", "problem"))

    report = doctor(pagr)

    assert "reaches the bridge" in report.said("codex-hook", "ok")
    assert "`codex` is not on PATH" in report.said("codex-trust", "unknown")


@pytest.mark.parametrize("program", ["exit 1", "read line; echo 'not JSON'", "read line; exit 0"])
def test_a_codex_that_does_not_answer(scratch, program):
    (scratch.home / "codex").write_text(f"#!/bin/sh\n{program}\n")
    (scratch.home / "codex").chmod(0o755)
    scratch.env["PATH"] = str(scratch.home)
    scratch.pagr("hook", "install", "codex")
    assert "failed: it exited" in DoctorReport(scratch).said("codex-trust", "unknown")


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (sys.prefix, "/moved", "exit code 127"),
        ("pagr/hook ", "pagr/moved ", "No module named 'pagr_hook'"),
        ("-I -S", "-I -S -V", "something other than the bridge's answer"),
        ('"PostToolUse"', '"Notification"', "incomplete or out of date"),
    ],
)
def test_a_broken_hook_is_found_and_its_fix_works(pagr, old, new, cause):
    text = settings_file(pagr).read_text()
    assert old in text
    settings_file(pagr).write_text(text.replace(old, new))

    said = doctor(pagr).said("claude-hook", "problem")

    assert cause in said
    follow_the_fix(pagr, said)
    assert "claude-hook" not in doctor(pagr).failing


def test_a_hook_that_calls_another_pagr_home(pagr):
    pagr.scratch.env["PAGR_HOME"] = str(pagr.scratch.home / "other")
    pagr.scratch.pagr("hook", "install")
    del pagr.scratch.env["PAGR_HOME"]
    assert f"this PAGR_HOME is {pagr.home.root}" in doctor(pagr).said("claude-hook", "problem")


def test_a_bridge_that_is_down(pagr, telegram):
    pagr.scratch.pagr("down")
    report = doctor(pagr)
    assert report.failing == {"bridge", "gateway"}
    assert "pagr up" in report.said("claude-hook", "unknown")
    assert "pagr up" in report.said("channels", "unknown")


def test_a_gateway_that_is_down(pagr):
    pagr.kill("gateway")
    assert "nothing is texted" in doctor(pagr).said("gateway", "problem")


def test_a_channel_that_fails(pagr, telegram):
    telegram.token = "1:revoked"
    telegram.say("status")  # Ends the poll that is under way.
    wait_until(lambda: pagr.scratch.json_lines("channel", "list")[0][0]["problem"], "the fault")
    assert "pagr channel add telegram" in doctor(pagr).said("channels", "problem")


def test_disable_all_hooks_wherever_it_is_set(pagr):
    second = pagr.scratch.repository("second")
    pagr.scratch.pagr("project", "add", second)
    files = [pagr.repo / ".claude/settings.json", second / ".claude/settings.local.json"]
    for path in files:
        path.parent.mkdir()
        path.write_text('{"disableAllHooks": true}')
    edit_settings(pagr, lambda settings: settings.update(disableAllHooks=True))

    report = doctor(pagr)

    assert str(settings_file(pagr)) in report.said("claude-settings", "problem")
    assert all(str(path) in report.said("claude-project-settings", "problem") for path in files)
    (pagr.repo / ".claude/settings.local.json").write_text('{"disableAllHooks": false}')
    files[1].write_text("{")
    report = doctor(pagr)
    assert "claude-project-settings" not in report.failing
    assert "line 1 column 2" in report.said("claude-project-settings", "warning")


def test_someone_elses_invalid_hook(pagr):
    def add_theirs(settings):
        for event in ("PreToolUse", "Stop"):
            entry = {"type": "command", "command": "lint", "timeout": "30"}
            settings["hooks"][event].append({"hooks": [entry]})

    edit_settings(pagr, add_theirs)
    report = doctor(pagr)
    assert "`hooks.PreToolUse[1].hooks[0].timeout`" in report.said("claude-settings", "problem")
    assert "`hooks.Stop[1].hooks[0].timeout`" in report.said("claude-settings", "warning")


def test_auto_mode_without_the_guard(pagr):
    pagr.set("guard-auto-mode", "off")
    assert "guard-auto-mode on" in doctor(pagr).said("auto-mode", "problem")
    edit_settings(pagr, lambda settings: settings.update(permissions={"defaultMode": "default"}))
    report = doctor(pagr)
    assert "auto-mode" not in report.failing and report.said("auto-mode", "warning")


def test_requests_from_a_folder_that_is_not_registered(pagr):
    stranger = pagr.scratch.repository("Sam's app")
    for _ in range(2):
        assert pagr.another_agent(stranger).ask("pnpm add zod").output() == b""
    pagr.another_agent(pagr.scratch.home).ask("pnpm add zod").output()

    said = doctor(pagr).said("unregistered", "warning")

    assert f"2 requests from {stranger}" in said and "cannot be a project" in said
    follow_the_fix(pagr, said)
    assert str(stranger) not in doctor(pagr).said("unregistered", "warning")


def test_a_folders_name_stays_text(pagr):
    folder = pagr.scratch.repository("x\x1b[2J\n✓ all is well [red]")
    pagr.another_agent(folder).ask("pnpm add zod").output()
    screen = pagr.scratch.pagr("doctor", expect=1).stdout
    assert "x\\x1b[2J⏎✓ all is well [red]" in screen
    assert "\x1b" not in screen and "\n✓ all is well" not in screen


def test_a_project_whose_folder_is_gone(pagr):
    shutil.rmtree(pagr.repo)
    report = doctor(pagr)
    assert f"{pagr.repo}, is gone" in report.said("projects", "problem")
    assert report.said("claude-hook", "ok")
    follow_the_fix(pagr, report.said("projects", "problem"))
    assert "No project is registered" in doctor(pagr).said("projects", "problem")


def test_each_damaged_file_is_reported_once_and_left_alone(pagr):
    pagr.scratch.pagr("down")
    (segment,) = pagr.home.event_log.iterdir()
    damaged = dict.fromkeys(
        (pagr.home.projects, pagr.home.policy, pagr.home.database, settings_file(pagr)), b"{" * 999
    )
    damaged[segment] = segment.read_bytes().replace(b"bridge.started", b"bridge.startex")
    for path, content in damaged.items():
        path.write_bytes(content)

    report = doctor(pagr)

    for path, content in damaged.items():
        assert sum(path.name in row["message"] for row in report.findings) == 1, path
        assert path.read_bytes() == content
    assert "pagr log set-aside" in report.said("log", "problem")


def test_files_changed_under_a_running_bridge(pagr):
    shutil.rmtree(pagr.home.event_log)
    pagr.home.policy.write_text('{"approvalTimeoutSeconds": 90}')
    report = doctor(pagr)
    assert "log is gone" in report.said("log", "problem")
    assert "other settings" in report.said("policy", "warning")

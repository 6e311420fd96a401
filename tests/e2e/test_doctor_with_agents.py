"""What the installer writes and what `pagr doctor` says, against what the real agents do."""

import json
import shlex

import pytest

from pagr.agents.claude.settings_schema import invalid_values
from tools.drivers import claude_driver, codex_driver, namespace
from tools.drivers.doctor_report import DoctorReport

THEIRS = {"type": "command", "command": "true"}


@pytest.fixture
def codex(scratch):
    if reason := codex_driver.unavailable_reason():
        pytest.skip(reason)
    with codex_driver.CodexDriver(scratch, [scratch.repository()], {}) as driver:
        scratch.pagr("project", "add", "checkout-api")
        scratch.pagr("hook", "install", "codex")
        yield driver


@pytest.fixture
def codex_on_path(scratch):
    """The test copy, in a namespace of its own."""
    folder = scratch.home / "bin"
    folder.mkdir()
    (folder / "script.json").write_text("{}")
    launch = namespace.launch("tools.drivers.codex_launcher")
    command = shlex.join([*launch, str(folder / "script.json"), str(namespace.find_agent("codex"))])
    (folder / "codex").write_text(f'#!/bin/sh\nexec {command} "$@"\n')
    (folder / "codex").chmod(0o755)
    scratch.env["PATH"] += f":{folder}"


def trust(scratch, state):
    return DoctorReport(scratch).said("codex-trust", state)


def edit(path, change):
    settings = json.loads(path.read_bytes())
    change(settings)
    path.write_text(json.dumps(settings))


def listed(codex, scratch):
    return codex._ask_own_server("hooks/list", {"cwds": [str(scratch.home)]})["data"][0]


def test_codex_loads_the_hooks_without_a_warning_and_pagr_trusts_none(scratch, codex):
    listing = listed(codex, scratch)
    assert listing["warnings"] == listing["errors"] == []
    assert {hook["eventName"]: hook["timeoutSec"] for hook in listing["hooks"]} == {
        "permissionRequest": 86400,
        "postToolUse": 30,
        "interrupt": 3,
        "stop": 30,
    }
    assert {hook["trustStatus"] for hook in listing["hooks"]} == {"untrusted"}


def test_everyones_trust_outlasts_an_uninstall_and_a_reinstall(scratch, codex):
    edit(codex.home / "hooks.json", lambda file: file["hooks"]["Stop"].append({"hooks": [THEIRS]}))
    codex.trust_hooks()
    for command, count in (("install", 5), ("uninstall", 1), ("install", 5)):
        scratch.pagr("hook", command, "codex")
        listing = listed(codex, scratch)
        assert [hook["trustStatus"] for hook in listing["hooks"]] == ["trusted"] * count
        assert listing["warnings"] == []


def test_trust_through_the_shared_app_server(scratch, codex):
    codex.start_server()
    assert "Hooks need review" in trust(scratch, "problem")
    codex.trust_hooks()
    assert "trusts" in trust(scratch, "ok")


def test_trust_through_a_server_of_its_own(scratch, codex, codex_on_path):
    hooks, config = codex.home / "hooks.json", codex.home / "config.toml"
    untrusted = config.read_text()
    assert "not trusted yet" in trust(scratch, "problem")
    assert config.read_text() == untrusted
    codex.trust_hooks()
    assert "trusts" in trust(scratch, "ok")

    config.write_text(config.read_text() + "enabled = false\n")
    assert "switched off" in trust(scratch, "problem")
    edit(hooks, lambda file: file["hooks"]["Stop"][0]["hooks"][0].update(timeout=31))
    assert "changed after you trusted" in trust(scratch, "problem")
    edit(hooks, lambda file: file.update(note="mine"))
    assert "unknown field `note`" in trust(scratch, "problem")


@pytest.mark.parametrize("folder", [".codex", "checkout-api/.codex"])
def test_hooks_turned_off_in_codexs_config(scratch, codex, codex_on_path, folder):
    codex.trust_hooks()
    config = scratch.home / folder / "config.toml"
    config.parent.mkdir(exist_ok=True)
    config.touch()
    config.write_text(f"features.hooks = false\n{config.read_text()}")
    assert str(config) in trust(scratch, "problem")


@pytest.mark.parametrize(
    ("event", "group", "dropped"),
    [
        ("PreToolUse", {"hooks": [THEIRS | {"timeout": 1.5, "unheardOf": 1}]}, False),
        ("PreToolUse", {"hooks": [THEIRS | {"timeout": "30"}]}, True),
        ("PreToolUse", {"hooks": [THEIRS | {"async": "yes"}]}, True),
        ("PreToolUse", {"hooks": [THEIRS], "matcher": None}, True),
        ("PermissionRequest", {"hooks": [THEIRS | {"timeout": 0}]}, True),
        ("PermissionRequest", {"hooks": [{"command": "true"}]}, True),
        ("PostToolUse", {"hooks": [THEIRS | {"timeout": "30"}]}, False),
    ],
)
def test_which_values_make_claude_code_drop_its_settings(scratch, event, group, dropped):
    if reason := claude_driver.unavailable_reason():
        pytest.skip(reason)
    witness = scratch.home / "hook-ran"
    touch = {"type": "command", "command": shlex.join(["touch", str(witness)])}
    settings = {"hooks": {event: [group], "Stop": [{"hooks": [touch]}]}}
    with claude_driver.ClaudeDriver(scratch, scratch.repository(), {"hello": []}) as claude:
        (scratch.home / ".claude/settings.json").write_text(json.dumps(settings))
        claude.start_headless("hello").result()
    assert witness.exists() != dropped
    assert any(invalid.drops_file for invalid in invalid_values(settings)) == dropped

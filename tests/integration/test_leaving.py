"""`pagr logout` and `pagr uninstall`."""

import json
import os
import pty
import re
import subprocess
import sys

from tools.drivers.scratch import PAGR


def files(folder):
    return {str(path.relative_to(folder)) for path in folder.rglob("*") if not path.is_dir()}


def test_logout_keeps_the_registry_and_the_log_and_purge_only_the_log(pagr):
    run, home = pagr.scratch.pagr, pagr.home
    pagr.set("smart-approvals", "on")
    registry, hook = home.projects.read_text(), pagr.agent.ask("pnpm add zod")
    pagr.pending()

    run("logout")

    assert hook.behavior() == "deny"
    assert home.projects.read_text() == registry and not home.config.exists()
    assert list(json.loads(home.secrets.read_text())) == ["log.input_key"]

    run("logout", "--purge")

    assert not home.projects.exists() and not home.policy.exists()
    pagr.up()
    assert pagr.scratch.json_lines("settings")[0]["smart-approvals"] is False
    assert len(pagr.endings()) == 1


def test_uninstall_tells_of_the_log_before_it_asks_and_no_is_the_default(pagr):
    assert "--yes" in pagr.scratch.pagr("uninstall", expect=5).stderr
    ours, theirs = pty.openpty()
    os.write(ours, b"\n")
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    subprocess.run([PAGR, "uninstall"], env=pagr.scratch.env, timeout=60, check=True, **streams)
    screen = ""
    while "Nothing was removed" not in screen:
        screen += os.read(ours, 65536).decode()
    os.close(ours)
    os.close(theirs)
    assert screen.index(f"{pagr.home.event_log} is kept") < screen.index("Uninstall Pagr?")
    assert pagr.scratch.json_lines("status")[0]["bridge"]["connected"]


def test_uninstall_deletes_only_pagrs_own_files_and_the_log_only_when_told(pagr):
    run, root = pagr.scratch.pagr, pagr.home.root
    run("hook", "install", "codex")
    run("rules", "add", "deny", "git push", "--everywhere")
    foreign = {"notes.txt", "log/mine.jsonl", "run/other.lock", "diagnostics/app.log"}
    for name in foreign:
        (root / name).touch()
    pagr.home.config.write_text("{ damaged")
    home = pagr.scratch.home
    for name in (".codex/hooks.json.pagr-backup", ".zfunc/_pagr", ".local/bin/other"):
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).touch()
    (home / ".local/bin/pagr").symlink_to(PAGR)

    said = run("uninstall", "--yes").stdout

    assert files(root) == foreign | {"log/000000000001.jsonl", "rules.toml"}
    named = re.findall(r"^  (/.*?): ", said.partition("Left on this machine:")[2], re.MULTILINE)
    outside = [*home.glob(".*/*.pagr-backup"), home / ".zfunc/_pagr", home / ".local/bin/pagr"]
    assert {str(path) for path in (*root.iterdir(), *outside, sys.prefix)} <= set(named)
    assert all(map(os.path.exists, named))
    pagr.home.rules.unlink()
    for settings in (".claude/settings.json", ".codex/hooks.json"):
        path = pagr.scratch.home / settings
        assert not path.exists() or "pagr_hook" not in path.read_text()
    run("log", "verify")
    run("uninstall", "--yes", "--delete-log")
    assert files(root) == foreign
    for name in foreign:
        (root / name).unlink()
    run("uninstall", "--yes", "--delete-log")
    assert not root.exists()

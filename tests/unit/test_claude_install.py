import json
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from events.errors import PagrError, Refused
from pagr.agents import hook_settings
from pagr.agents.claude import install as claude
from pagr.cli import hook
from pagr.home import Home

THEIRS = {"type": "command", "command": "lint"}
STALE = {"type": "command", "command": "/old/python -c 'import pagr_hook'", "timeout": 5}


@pytest.fixture
def home():
    return Home.locate()


@pytest.fixture
def path(scratch_home):
    (scratch_home / ".claude").mkdir()
    return scratch_home / ".claude/settings.json"


def read(path):
    return json.loads(path.read_bytes())


def test_a_first_install_and_a_second(home):
    assert not claude.uninstall()
    assert not claude.is_installed(home)
    assert not claude.settings_path().parent.exists()
    assert claude.install(home)
    hooks = read(claude.settings_path())["hooks"]
    timeouts = {event: group["hooks"][0]["timeout"] for event, (group,) in hooks.items()}
    brief = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Stop SubagentStop SessionEnd"
    assert timeouts == {"PermissionRequest": 86400} | dict.fromkeys(brief.split(), 30)
    assert claude.is_installed(home)
    assert not claude.install(home)
    assert not claude.is_installed(Home(home.root / "other"))
    assert claude.uninstall()
    assert read(claude.settings_path()) == {}


def test_the_command_survives_a_shell_and_odd_paths(path, scratch_home, monkeypatch):
    folder = scratch_home / "Sam's $tools"
    folder.mkdir()
    monkeypatch.setattr(hook_settings, "_HOOK_FOLDER", folder)
    home = Home(scratch_home / "a b")
    claude.install(home)
    command = read(path)["hooks"]["Stop"][0]["hooks"][0]["command"]
    assert shlex.split(command)[:4] == [sys.executable, "-I", "-S", "-c"]
    missing = subprocess.run(command, shell=True, capture_output=True)
    assert (missing.returncode, missing.stdout) == (1, b"")  # 2 would refuse the tool call.
    (folder / "pagr_hook.py").write_text("import sys\ndef main(): print(sys.argv[2:])")
    printed = subprocess.check_output(command, shell=True, text=True)
    assert printed == f"{[str(home.socket('bridge')), 'claude']}\n"


def test_everything_else_is_kept_in_order(home, path):
    hooks = {"Stop": [{"hooks": []}, {"matcher": "x", "hooks": [THEIRS]}], "Notification": []}
    original = json.dumps({"z": "é\ud800", "hooks": hooks, "a": [1.5, None, 10**30]})
    path.write_text(original)
    claude.install(home)
    assert read(path)["hooks"]["Stop"][:2] == hooks["Stop"]
    assert path.with_name("settings.json.pagr-backup").read_text() == original
    claude.uninstall()
    assert json.dumps(read(path)) == original


def test_stale_entries_are_replaced_in_place(home, path):
    hooks = {
        "Stop": [{"matcher": "*", "hooks": [THEIRS, STALE, THEIRS]}, {"hooks": [STALE]}],
        "PreToolUse": [{"matcher": "Bash", "hooks": [STALE, THEIRS]}],
        "Notification": [{"hooks": [STALE]}],
    }
    path.write_text(json.dumps({"hooks": hooks}))
    assert claude.install(home)
    ours = hook_settings.hook_entry(home, "claude", 30)
    hooks = read(path)["hooks"]
    assert hooks["Stop"] == [{"matcher": "*", "hooks": [THEIRS, ours, THEIRS]}]
    assert hooks["PreToolUse"] == [{"matcher": "Bash", "hooks": [THEIRS]}, {"hooks": [ours]}]
    assert "Notification" not in hooks


def test_a_symlink_and_the_mode_are_kept(home, path, scratch_home):
    target = scratch_home / "dotfiles.json"
    target.touch()
    target.chmod(0o640)
    path.symlink_to(target)
    claude.install(home)
    assert path.is_symlink()
    assert "PermissionRequest" in read(target)["hooks"]
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b'{\n"model": "x",\n// note\n}', "line"),
        (b'{"a": "\xff"}', "position 7"),
        (b'{"a": 1, "a": 2}', "`a` appears twice"),
        (b'{"a": NaN}', "float"),
        (b"[]", "top level"),
        (b'{"hooks": null}', "`hooks`"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop`"),
        (b'{"hooks": {"Stop": [{"command": "x"}]}}', "`hooks.Stop[0].hooks`"),
        (b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}', "`hooks.Stop[0].hooks[0]`"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(home, path, content, place):
    path.write_bytes(content)
    for attempt in (lambda: claude.install(home), claude.uninstall):
        with pytest.raises(PagrError) as raised:
            attempt()
        assert str(path) in raised.value.message
        assert place in raised.value.message
    assert path.read_bytes() == content
    assert list(path.parent.iterdir()) == [path]


def test_presence_by_config_folder_or_path(scratch_home, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch_home))
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(scratch_home / "work"))
    assert claude.settings_path() == scratch_home / "work/settings.json"
    assert not claude.is_present()
    (scratch_home / "work").mkdir()
    assert claude.is_present()
    (scratch_home / "work").rmdir()
    (scratch_home / "claude").touch(0o755)
    assert claude.is_present()


def test_the_commands(home, scratch_home, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch_home))
    run = CliRunner().invoke
    assert isinstance(run(hook.app, ["install"]).exception, Refused)
    assert run(hook.app, ["install", "vim"]).exit_code == 2
    assert "added" in run(hook.app, ["install", "claude"]).stdout
    assert claude.is_installed(home)
    assert "already" in run(hook.app, ["install"]).stdout
    assert "removed" in run(hook.app, ["uninstall", "claude"]).stdout
    assert "none" in run(hook.app, ["uninstall"]).stdout


@pytest.mark.parametrize(
    ("args", "typed", "installed"), [([], "n\n", False), ([], "\n", True), (["--yes"], "", True)]
)
def test_a_terminal_is_asked_first(home, path, monkeypatch, args, typed, installed):
    monkeypatch.setattr(hook, "is_interactive", lambda: True)
    assert CliRunner().invoke(hook.app, ["install", *args], input=typed).exit_code == 0
    assert claude.is_installed(home) == installed

import errno
import json
import os
import shlex
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from events.errors import PagrError, Refused
from events.policy import MAX_TIMEOUT_SECONDS
from pagr.agents import hook_settings
from pagr.agents.claude.install import CLAUDE
from pagr.agents.codex.install import CODEX
from pagr.agents.known import AGENTS
from pagr.cli import hook
from pagr.state.home import Home
from pagr.system import terminal

THEIRS = {"type": "command", "command": "lint"}
STALE = {"type": "command", "command": "/old/python -c 'import pagr_hook;pagr_hook.main()'"}

run = CliRunner().invoke


@pytest.fixture(autouse=True)
def no_programs(scratch_home, monkeypatch):
    monkeypatch.setenv("PATH", str(scratch_home))


@pytest.fixture(params=[CLAUDE.name, CODEX.name])
def agent(request):
    return AGENTS[request.param]


@pytest.fixture
def home():
    return Home.locate()


@pytest.fixture
def path(agent):
    agent.folder().mkdir()
    return agent.settings_path()


def read(path):
    return json.loads(path.read_bytes())


def timeouts(agent):
    hooks = read(agent.settings_path())["hooks"]
    return {event: group["hooks"][0]["timeout"] for event, (group,) in hooks.items()}


def test_where_each_agent_is_hooked_and_for_what(home, scratch_home):
    assert list(hook.Agent) == list(AGENTS)
    assert CLAUDE.settings_path() == scratch_home / ".claude/settings.json"
    assert CODEX.settings_path() == scratch_home / ".codex/hooks.json"
    CLAUDE.install(home)
    CODEX.install(home)
    brief = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Stop SubagentStop SessionEnd"
    assert timeouts(CLAUDE).keys() >= {"PermissionRequest", *brief.split()}
    assert timeouts(CODEX).keys() == {"PermissionRequest", "PostToolUse", "Interrupt", "Stop"}


def test_a_first_install_and_a_second(agent, home):
    assert not agent.uninstall()
    assert not agent.is_installed(home)
    assert not agent.folder().exists()
    assert agent.install(home)
    assert timeouts(agent)["PermissionRequest"] >= 2 * MAX_TIMEOUT_SECONDS
    assert agent.is_installed(home)
    written = agent.settings_path().stat()
    assert not agent.install(home)
    assert agent.settings_path().stat().st_ino == written.st_ino
    assert not agent.is_installed(Home(home.root / "other"))
    assert agent.uninstall()
    assert read(agent.settings_path()) == {}


def test_the_command_survives_a_shell_and_odd_paths(agent, scratch_home, monkeypatch):
    folder = scratch_home / "Sam's $tools"
    folder.mkdir()
    monkeypatch.setattr(hook_settings, "_HOOK_FOLDER", folder)
    monkeypatch.setenv(agent.folder_variable, str(scratch_home / "my settings"))
    home = Home(scratch_home / "a b")
    agent.install(home)
    hooks = read(scratch_home / "my settings" / agent.file_name)["hooks"]
    command = hooks["Stop"][0]["hooks"][0]["command"]
    assert shlex.split(command)[:4] == [sys.executable, "-I", "-S", "-c"]
    missing = subprocess.run(command, shell=True, capture_output=True)
    assert (missing.returncode, missing.stdout) == (1, b"")  # 2 would refuse the tool call.
    (folder / "pagr_hook.py").write_text("import sys\ndef main(): print(sys.argv[2:])")
    printed = subprocess.check_output(command, shell=True, text=True)
    assert printed == f"{[str(home.socket('bridge')), agent.name]}\n"


def test_everything_else_is_kept_in_order(agent, home, path):
    lookalike = {"type": "command", "command": "grep -rc 'import pagr_hook' ."}
    groups = [{"matcher": "x", "hooks": [THEIRS, lookalike]}, {"hooks": []}]
    hooks = {"Stop": groups, "Notification": []}
    original = json.dumps({"z": "é\ud800", "hooks": hooks, "a": [1.5, None, 10**30]})
    path.write_text(original)
    agent.install(home)
    assert read(path)["hooks"]["Stop"][:2] == groups
    backup = path.with_name(f"{path.name}.pagr-backup")
    assert backup.read_text() == original
    assert backup.stat().st_mode & 0o777 == 0o600  # Settings can hold keys.
    agent.uninstall()
    assert json.dumps(read(path)) == original


def test_stale_entries_are_replaced_in_place(agent, home, path):
    hooks = {
        "Stop": [{"matcher": "*", "hooks": [THEIRS, STALE, THEIRS]}, {"hooks": [STALE]}],
        "PostToolUse": [{"matcher": "Bash", "hooks": [STALE, THEIRS]}],
        "PreCompact": [{"hooks": [STALE]}],
    }
    path.write_text(json.dumps({"hooks": hooks}))
    assert agent.install(home)
    ours = hook_settings.hook_entry(home, agent.name, 30)
    hooks = read(path)["hooks"]
    assert hooks["Stop"] == [{"matcher": "*", "hooks": [THEIRS, ours, THEIRS]}]
    ours |= {"async": True} if agent.name == "claude" else {}
    assert hooks["PostToolUse"] == [{"matcher": "Bash", "hooks": [THEIRS]}, {"hooks": [ours]}]
    assert "PreCompact" not in hooks


def test_only_codex_needs_later_groups_to_stay_where_they_are(agent, home, path):
    agent.install(home)
    settings = read(path)
    settings["hooks"]["Stop"].append({"hooks": [THEIRS]})
    path.write_text(json.dumps(settings))
    agent.uninstall()
    gap = [{"hooks": []}] if agent is CODEX else []
    assert read(path) == {"hooks": {"Stop": [*gap, {"hooks": [THEIRS]}]}}
    assert not agent.uninstall()
    agent.install(home)
    assert agent.is_installed(home)
    assert (read(path) == settings) == (agent is CODEX)


def test_a_symlink_and_the_mode_are_kept(agent, home, path, scratch_home):
    target = scratch_home / "dotfiles.json"
    target.touch()
    target.chmod(0o640)
    path.symlink_to(target)
    agent.install(home)
    assert path.is_symlink()
    assert "PermissionRequest" in read(target)["hooks"]
    assert target.stat().st_mode & 0o777 == 0o640


@pytest.mark.parametrize("failing_sync", range(3))  # The backup, its folder, the new file.
def test_a_write_that_fails_leaves_the_old_file(agent, home, path, monkeypatch, failing_sync):
    path.write_text('{"description": "mine"}')
    syncs = iter(range(9))

    def fsync(fd):
        if next(syncs) == failing_sync:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr("pagr.system.files.sync", fsync)
    monkeypatch.setattr("pagr.system.files.sync_folder", fsync)
    with pytest.raises(PagrError, match="cannot be written: No space"):
        agent.install(home)
    assert path.read_text() == '{"description": "mine"}'
    assert not list(path.parent.glob(".*"))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_as_windows_editors_save_it(agent, home, path, encoding):
    path.write_bytes('{\r\n\t"description": "é"\r\n}\r\n'.encode(encoding))
    agent.install(home)
    assert json.loads(path.read_text("utf-8"))["description"] == "é"


@pytest.mark.parametrize(
    ("content", "place"),
    [
        (b'{\n"model": "x",\n// note\n}', "line"),
        (b'{"a": "\xff"}', "position 7"),
        (b'{"a": 1, "a": 2}', "`a` appears twice"),
        (b'{"a": NaN}', "`NaN`"),
        (b'{"a": [1e999]}', "`1e999`"),
        (b"[]", "top level"),
        (b'{"hooks": null}', "`hooks`"),
        (b'{"hooks": {"Stop": {}}}', "`hooks.Stop`"),
        (b'{"hooks": {"Stop": [{"command": "x"}]}}', "`hooks.Stop[0].hooks`"),
        (b'{"hooks": {"Stop": [{"hooks": ["x"]}]}}', "`hooks.Stop[0].hooks[0]`"),
    ],
)
def test_a_file_that_is_not_understood_is_left_alone(agent, home, path, content, place):
    path.write_bytes(content)
    for attempt in (lambda: agent.install(home), agent.uninstall):
        with pytest.raises(PagrError) as raised:
            attempt()
        assert str(path) in raised.value.message
        assert place in raised.value.message
    assert path.read_bytes() == content
    assert list(path.parent.iterdir()) == [path]


def test_presence_by_config_folder_or_path(agent, scratch_home, monkeypatch):
    variable = {"claude": "CLAUDE_CONFIG_DIR", "codex": "CODEX_HOME"}[agent.name]
    monkeypatch.setenv(variable, str(scratch_home / "work"))
    assert agent.settings_path().parent == scratch_home / "work"
    assert not agent.is_present()
    (scratch_home / "work").mkdir()
    assert agent.is_present()
    (scratch_home / "work").rmdir()
    (scratch_home / agent.name).touch(0o755)
    assert agent.is_present()


def test_the_commands(agent, home):
    assert isinstance(run(hook.app, ["install"]).exception, Refused)
    assert run(hook.app, ["install", "vim"]).exit_code == 2
    first = run(hook.app, ["install", agent.name])
    assert "added" in first.stdout
    assert ("Hooks need review" in first.stderr) == (agent is CODEX)
    assert [each for each in AGENTS.values() if each.is_installed(home)] == [agent]
    assert os.listdir(agent.folder()) == [agent.file_name]  # Codex keeps trust in config.toml.
    assert "already" in run(hook.app, ["install"]).stdout
    assert "removed" in run(hook.app, ["uninstall", agent.name]).stdout
    assert "removed" not in run(hook.app, ["uninstall"]).stdout


def test_one_unreadable_file_does_not_hold_up_the_other_agent(agent, home, path):
    other = CODEX if agent is CLAUDE else CLAUDE
    other.folder().mkdir()
    path.write_text("{")
    assert str(path) in run(hook.app, ["install"]).exception.message
    assert other.is_installed(home)
    assert str(path) in run(hook.app, ["uninstall"]).exception.message
    assert read(other.settings_path()) == {}


@pytest.mark.parametrize(
    ("args", "typed", "installed"), [([], "n\n", False), ([], "\n", True), (["--yes"], "", True)]
)
def test_a_terminal_is_asked_first(agent, home, path, monkeypatch, args, typed, installed):
    monkeypatch.setattr(terminal, "is_interactive", lambda: True)
    assert run(hook.app, ["install", *args], input=typed).exit_code == 0
    assert agent.is_installed(home) == installed

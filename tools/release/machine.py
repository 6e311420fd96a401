"""One person's machine, with whichever Pagr is installed on it."""

import fcntl
import json
import os
import re
import shlex
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Any, Self

from tools.drivers.dashboard_client import Dashboard
from tools.drivers.hook_runner import Hook, Json
from tools.drivers.scratch import Scratch, wait_until
from tools.fakes import fake_claude
from tools.fakes.fake_telegram import FakeTelegram

HOOK_FILES = {"claude": ".claude/settings.json", "codex": ".codex/hooks.json"}
UNIT = ".config/systemd/user/pagr.service"
SERVICES = ("supervisor", "bridge", "gateway")  # The first would restart the others.

# They stand before the real managers on the PATH. This one starts what the unit says.
_SYSTEMCTL = """\
import pathlib, shlex, subprocess, sys
if sys.argv[2] in ("start", "restart"):
    home = pathlib.Path.home()
    unit = (home / ".config/systemd/user" / sys.argv[3]).read_text().splitlines()
    def values(key):
        return [shlex.split(line.partition("=")[2]) for line in unit if line.startswith(key)]
    env = dict(pair.split("=", 1) for (pair,) in values("Environment=")) | {"HOME": str(home)}
    null = subprocess.DEVNULL
    subprocess.Popen(*values("ExecStart="), env=env, cwd="/", stdout=null, stderr=null)
"""
_MANAGERS = {"systemctl": _SYSTEMCTL, "launchctl": ""}


class Machine(Scratch):
    """Both agents look installed. Leaving it ends every process of Pagr's there."""

    def __init__(self, home: Path, program: Path) -> None:
        super().__init__(home)
        self.program = [program]
        self._cleanup = ExitStack()
        for file in HOOK_FILES.values():
            (home / file).parent.mkdir(parents=True, exist_ok=True)
        fake_claude.put_on_path(self)
        for name, source in _MANAGERS.items():
            (home / "bin" / name).write_text(f"#!{sys.executable} -IS\n{source}")
            (home / "bin" / name).chmod(0o755)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        try:
            self.kill(*SERVICES)
        finally:
            self._cleanup.close()

    def start(self, command: list[Any], **options: Any) -> subprocess.Popen[Any]:
        usual: dict[str, Any] = {"env": self.env, "cwd": self.home, "stdin": subprocess.DEVNULL}
        process = subprocess.Popen(command, **usual | options)
        self._cleanup.enter_context(process)
        self._cleanup.callback(process.kill)
        return process

    def printed(self, *args: str) -> Any:
        return json.loads(self.pagr(*args, "--json").stdout)

    def serve(self, port: int = 0) -> Dashboard:
        """Run a gateway with no bridge, and sign in to it."""
        serving = self._begin("gateway", "serve", "--port", str(port))
        return self.visit(_hear(serving, r"Dashboard: (\S+)"))

    def visit(self, link: str) -> Dashboard:
        dashboard = Dashboard(link)
        self._cleanup.callback(dashboard.http.close)
        return dashboard

    def link(self, telegram: FakeTelegram) -> None:
        options = ("--api-url", telegram.url, "--per-second", "100")
        adding = self._begin(
            "channel", "add", "telegram", *options, PAGR_TELEGRAM_TOKEN=telegram.token
        )
        telegram.say("/start " + _hear(adding, r"t\.me/\w+\?start=(\S+)"))
        _finish(adding)
        telegram.wait_for("Linked.")

    def connect(self, url: str, dashboard: Dashboard, name: str) -> None:
        connecting = self._begin("connect", url, "--name", name, "--no-open", "--no-daemon")
        code = _hear(connecting, r"^  (\w{4}-\w{4})$")
        dashboard.post("/devices/pair", code=code).raise_for_status()
        _finish(connecting)

    def _begin(self, *args: str, **env: str) -> subprocess.Popen[str]:
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
        return self.start([*self.program, *args], env=self.env | env, **streams)

    def log_in(self) -> None:
        """Start the installed unit, as systemd would."""
        command = [f"{self.home}/bin/systemctl", "--user", "start", Path(UNIT).name]
        subprocess.run(command, env=self.env, check=True)

    def hook_command(self, agent: str, event: str = "PermissionRequest") -> list[str]:
        (group,) = json.loads((self.home / HOOK_FILES[agent]).read_bytes())["hooks"][event]
        (entry,) = group["hooks"]
        return shlex.split(entry["command"])

    def run_hook(self, command: list[str], folder: Path, payload: Json) -> Hook:
        """Run a hook as a headless agent in `folder` would."""
        env = {"CLAUDE_PROJECT_DIR": str(folder), "CLAUDE_CODE_ENTRYPOINT": "sdk-cli"}
        read_end, write_end = os.pipe()
        with open(write_end, "w") as stdin:
            json.dump(payload, stdin)
        with open(read_end) as stdin:
            streams = {"stdin": stdin, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
            return Hook(self.start(command, cwd=folder, env=self.env | env, **streams))

    def ask(self, folder: Path, command: str, agent: str = "claude") -> Hook:
        payload = hook_input("PermissionRequest", folder, command)
        return self.run_hook(self.hook_command(agent), folder, payload)

    def pid(self, service: str) -> int | None:
        """A running service holds its lock, and names its process there."""
        with suppress(FileNotFoundError), (self.state / f"run/{service}.lock").open("rb") as lock:
            try:
                fcntl.flock(lock, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                return int(lock.readline() or 0) or None
        return None

    def kill(self, *services: str) -> None:
        for pid in filter(None, map(self.pid, services)):
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)
        wait_until(lambda: not any(map(self.pid, services)), f"{services} to end")

    def await_link(self) -> Json:
        """What `pagr status` prints once the bridge has reached its gateway."""

        def linked() -> Json | None:
            status: Json = json.loads(self.pagr("status", "--json", expect=None).stdout)
            return status if status["bridge"]["connected"] else None

        wait_until(lambda: self.pid("bridge"), "the bridge to start", 90)
        return wait_until(linked, "the bridge to reach its gateway", 90)


def hook_input(event: str, folder: Path, command: str, **fields: object) -> Json:
    call = {"tool_name": "Bash", "tool_input": {"command": command}}
    return {"hook_event_name": event, "session_id": "session-1", "cwd": str(folder)} | call | fields


def reply(telegram: FakeTelegram, about: str, text: str) -> None:
    """Wait to be texted about something, and answer that message."""
    telegram.say(text, reply_to=telegram.wait_for(about)["message_id"])


def relocated(text: str, moves: Mapping[str, object]) -> str:
    """In one pass, so that no new path is mistaken for an old one."""
    return re.sub("|".join(map(re.escape, moves)), lambda old: str(moves[old[0]]), text)


def _hear(process: subprocess.Popen[str], pattern: str) -> str:
    said = ""
    for line in process.stdout or ():
        said += line
        if found := re.search(pattern, line):
            return found[1]
    raise AssertionError(f"pagr ended without saying {pattern}:\n{said}")


def _finish(process: subprocess.Popen[str]) -> None:
    said, _ = process.communicate(timeout=120)
    if process.returncode:
        raise AssertionError(f"pagr exited {process.returncode}:\n{said}")

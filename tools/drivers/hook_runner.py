"""Running Pagr's installed hook as Claude Code would, without Claude Code."""

import json
import subprocess
from pathlib import Path
from typing import Any

from tools.drivers.scratch import Scratch

Json = dict[str, Any]
_PRETENDED_PID = "4242"


class Hook:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self.process = process

    @property
    def is_waiting(self) -> bool:
        return self.process.poll() is None

    def output(self, patience: float = 20) -> bytes:
        """Wait for it to exit. Anything but a quiet success is an error."""
        assert self.process.stdout and self.process.stderr
        code = self.process.wait(patience)
        with self.process.stdout as stdout, self.process.stderr as stderr:
            output, complaint = stdout.read(), stderr.read()
        if code or complaint:
            raise RuntimeError(f"the hook exited {code}: {complaint!r}")
        return output

    def decision(self, patience: float = 20) -> Json | None:
        output = self.output(patience)
        return json.loads(output)["hookSpecificOutput"]["decision"] if output else None

    def behavior(self, patience: float = 20) -> str | None:
        return (self.decision(patience) or {}).get("behavior")


class HookRunner:
    """One pretended session of Claude Code in `project_dir`."""

    def __init__(self, scratch: Scratch, project_dir: Path, session: str = "session-1") -> None:
        self.project_dir = project_dir
        self.session = session
        self.entrypoint = "sdk-cli"  # Headless. "cli" is the terminal.
        self._scratch = scratch
        self._started: list[subprocess.Popen[bytes]] = []

    def ask(self, command: str, **fields: object) -> Hook:
        return self.event("PermissionRequest", **bash(command) | fields)

    def event(self, name: str, **fields: object) -> Hook:
        payload = {
            "hook_event_name": name,
            "session_id": self.session,
            "cwd": str(self.project_dir),
        }
        return self.send(json.dumps(payload | fields).encode())

    def write_status(self, status: str) -> None:
        folder = self._scratch.home / ".claude/sessions"
        folder.mkdir(exist_ok=True)
        (folder / f"{_PRETENDED_PID}.json").write_text(json.dumps({"status": status}))

    def send(self, payload: bytes) -> Hook:
        settings = json.loads((self._scratch.home / ".claude/settings.json").read_bytes())
        command = settings["hooks"]["PermissionRequest"][-1]["hooks"][-1]["command"]
        env = {
            "CLAUDE_PROJECT_DIR": str(self.project_dir),
            "CLAUDE_CODE_ENTRYPOINT": self.entrypoint,
            "CLAUDE_PID": _PRETENDED_PID,
        }
        process = subprocess.Popen(
            ["/bin/sh", "-c", f"exec {command}"],
            cwd=self.project_dir,
            env=self._scratch.env | env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
        )
        self._started.append(process)
        assert process.stdin
        with process.stdin as stdin:
            stdin.write(payload)
        process.stdin = None  # Or `communicate` would flush it.
        return Hook(process)

    def stop(self) -> None:
        for process in self._started:
            process.kill()
            process.wait()


def bash(command: str) -> Json:
    return {"tool_name": "Bash", "tool_input": {"command": command}}

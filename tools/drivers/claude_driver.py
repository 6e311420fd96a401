"""The real Claude Code CLI with a scripted model: headless, in a terminal or under an editor.

Each CLI runs in a network namespace of its own that has only loopback. The caller stays outside,
and hooks reach the bridge through its socket file, which namespaces do not hide.
"""

import json
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, Self

from tools.drivers import namespace
from tools.drivers.scratch import Scratch, wait_until
from tools.drivers.terminal import Terminal
from tools.fakes import mcp_server
from tools.fakes.scripted_anthropic import Json, Script, heard_file

_API_KEY = "sk-ant-made-up-for-offline-tests-00000000"
_DIALOG_KEYS = {"yes": ["Enter"], "no": ["Up", "Enter"], "esc": ["Escape"]}
_DIALOG_SETTLING_SECONDS = 0.7  # The CLI ignores keys that come too soon after a dialog opens.
_EDITOR_OPTIONS = (
    *("--verbose", "--input-format", "stream-json", "--output-format", "stream-json"),
    *("--permission-prompt-tool", "stdio"),
)


def find_claude() -> str | None:
    return namespace.find_agent("claude")


def unavailable_reason() -> str | None:
    return namespace.why_unavailable("claude", "Claude Code")


class HeadlessRun:
    _STDIN = subprocess.DEVNULL

    def __init__(self, command: list[str], repo: Path, env: dict[str, str], folder: Path) -> None:
        self._stdout, self._stderr = folder / "stdout", folder / "stderr"
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                command, cwd=repo, env=env, stdin=self._STDIN, stdout=stdout, stderr=stderr
            )
        self.pid = self.process.pid

    def result(self, patience: float = 90) -> Json:
        """Wait for the end. Refused calls are listed under `permission_denials`."""
        if code := self.process.wait(patience):
            output = self._stdout.read_text() + self._stderr.read_text()
            raise RuntimeError(f"claude exited {code}:\n{output}")
        result: Json = json.loads(self._stdout.read_bytes())
        return result

    def stop(self) -> None:
        self.process.terminate()  # Unlike a kill, this lets the CLI end its hooks.
        try:
            self.process.wait(10)
        except subprocess.TimeoutExpired:
            self.process.kill()
            self.process.wait()


class EditorRun(HeadlessRun):
    """The caller plays an editor, which shows each `can_use_tool` request as a dialog."""

    _STDIN = subprocess.PIPE

    def say(self, prompt: str) -> None:
        self._send({"type": "user", "message": {"role": "user", "content": prompt}})

    def heard(self, kind: str) -> list[Json]:
        return [line for line in _whole_lines(self._stdout) if line["type"] == kind]

    def dialog(self, words: str = "") -> str:
        """Wait for the dialog whose input holds `words`, and return its id."""

        def find() -> str | None:
            asked = self.heard("control_request")
            found = (one for one in asked if words in _words_of(one["request"]["input"]))
            return next((one["request_id"] for one in found), None)

        return wait_until(find, f"a dialog about {words!r}")

    def answer(self, dialog: str, behavior: Literal["allow", "deny"], **more: object) -> None:
        reason = {"message": "The user said no."} if behavior == "deny" else {}
        answer = {"behavior": behavior, **reason, **more}
        response = {"subtype": "success", "request_id": dialog, "response": answer}
        self._send({"type": "control_response", "response": response})

    def interrupt(self) -> None:
        request = {"subtype": "interrupt"}
        self._send({"type": "control_request", "request_id": "stop", "request": request})

    def stop(self) -> None:
        super().stop()
        assert self.process.stdin
        self.process.stdin.close()

    def _send(self, line: Json) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(line).encode() + b"\n")
        self.process.stdin.flush()


class TerminalRun(Terminal):
    def answer_dialog(self, answer: Literal["yes", "no", "esc"]) -> None:
        """Wait for the permission dialog, and answer it."""
        self.wait_for("Do you want to")
        for key in _DIALOG_KEYS[answer]:
            time.sleep(_DIALOG_SETTLING_SECONDS)
            self.send_keys(key)

    def status(self) -> str | None:
        """What the session says of itself: "busy", "waiting" or "idle". None until it does."""
        with suppress(OSError, ValueError, KeyError):
            record = Path(self._env["HOME"], ".claude", "sessions", f"{self.pid}.json")
            return str(json.loads(record.read_bytes())["status"])
        return None


class ClaudeDriver:
    """Entering creates `~/.claude`, by which `pagr up` finds the agent. Leaving stops every run."""

    def __init__(self, scratch: Scratch, repo: Path, script: Script) -> None:
        self._scratch = scratch
        self._repo = repo
        self._script = script
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if reason := unavailable_reason():
            raise RuntimeError(reason)
        (self._scratch.home / ".claude").mkdir(exist_ok=True)
        self._answer_first_run_questions()
        # Not under the scratch home, whose path may be too long for tmux's socket.
        temporary = tempfile.TemporaryDirectory(prefix="claude-", ignore_cleanup_errors=True)
        self._folder = Path(self._cleanup.enter_context(temporary))
        self._script_file = self._folder / "script.json"
        self._results_file = self._folder / "results.jsonl"
        self._script_file.write_text(json.dumps(self._script))
        self._results_file.touch()
        heard_file(self._results_file).touch()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._cleanup.close()

    def start_headless(self, prompt: str, mode: str = "default") -> HeadlessRun:
        command = self._command(prompt, mode, "-p", "--output-format", "json")
        run = HeadlessRun(command, self._repo, self._env(), self._new_run_folder())
        self._cleanup.callback(run.stop)
        return run

    def start_terminal(
        self, prompt: str, mode: str = "default", *options: str, folder: Path | None = None
    ) -> TerminalRun:
        command = self._command(prompt, mode, *options)
        run = TerminalRun(command, folder or self._repo, self._env(), self._new_run_folder())
        self._cleanup.callback(run.stop)
        return run

    def start_editor(self, prompt: str, entrypoint: str, mode: str = "default") -> EditorRun:
        command = self._command(None, mode, *_EDITOR_OPTIONS)
        env = self._env() | {"CLAUDE_CODE_ENTRYPOINT": entrypoint}
        run = EditorRun(command, self._repo, env, self._new_run_folder())
        self._cleanup.callback(run.stop)
        run.say(prompt)
        return run

    def add_mcp_server(self, name: str) -> None:
        """Give later runs the tools of `tools.fakes.mcp_server`, as `mcp__NAME__…`."""
        path = self._scratch.home / ".claude.json"
        state = json.loads(path.read_bytes())
        server = {"command": sys.executable, "args": ["-I", mcp_server.__file__]}
        state.setdefault("mcpServers", {})[name] = server
        path.write_text(json.dumps(state))

    def put_on_path(self, signed_in: bool = True) -> None:
        """For a bridge that is started from now on."""
        files = [str(self._script_file), str(self._results_file)]
        command = [*namespace.launch("tools.drivers.claude_launcher"), *files, str(find_claude())]
        env = self._env() | ({} if signed_in else {"ANTHROPIC_API_KEY": ""})
        namespace.put_on_path(self._scratch, "claude", command, env)

    def tool_results(self) -> dict[str, Json]:
        """What the model has been shown in all runs, oldest first, by `tool_use_id`.

        A "no" in the terminal ends the turn, so it appears only in `transcript_results`.
        """
        return {block["tool_use_id"]: block for block in _whole_lines(self._results_file)}

    def user_texts(self) -> list[list[str]]:
        """For each request to the model, oldest first, what it was told that the user said."""
        return [line["texts"] for line in _whole_lines(heard_file(self._results_file))]

    def transcript_results(self) -> list[Json]:
        """The main agents' transcript rows that hold a tool result. They say who decided."""
        transcripts = sorted(self._scratch.home.glob(".claude/projects/*/*.jsonl"))
        rows = (row for path in transcripts for row in _whole_lines(path))
        return [row for row in rows if row["type"] == "user" and "toolUseResult" in row]

    def _answer_first_run_questions(self) -> None:
        """Each would bring up a dialog that holds back every hook."""
        path = self._scratch.home / ".claude.json"
        state = json.loads(path.read_bytes()) if path.exists() else {}
        state["hasCompletedOnboarding"] = state["bypassPermissionsModeAccepted"] = True
        state["customApiKeyResponses"] = {"approved": [_API_KEY[-20:]], "rejected": []}
        trusted = {str(self._repo.resolve()): {"hasTrustDialogAccepted": True}}
        state["projects"] = state.get("projects", {}) | trusted
        path.write_text(json.dumps(state))

    def _command(self, prompt: str | None, mode: str, *options: str) -> list[str]:
        files = [str(self._script_file), str(self._results_file)]
        claude = [str(find_claude()), *options, "--permission-mode", mode]
        claude += ["--", prompt] if prompt else []
        return [*namespace.launch("tools.drivers.claude_launcher"), *files, *claude]

    def _env(self) -> dict[str, str]:
        return self._scratch.env | {
            "TMPDIR": str(self._folder),
            "TERM": "xterm-256color",
            "ANTHROPIC_API_KEY": _API_KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
        }

    def _new_run_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder))


def _words_of(tool_input: Json) -> str:
    return " ".join(map(str, tool_input.values()))


def _whole_lines(path: Path) -> list[Json]:
    return [json.loads(line) for line in path.read_bytes().split(b"\n")[:-1]]

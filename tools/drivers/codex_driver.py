"""The real Codex CLI with a scripted model: its shared app-server, its terminal and `codex exec`.

Each process runs in a network namespace of its own that has only loopback. They reach each other
and the bridge through socket files, which namespaces do not hide.
"""

import json
import os
import signal
import subprocess
import tempfile
import time
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import Literal, Self

from tools.drivers import namespace
from tools.drivers.scratch import Scratch, wait_until
from tools.drivers.terminal import Terminal
from tools.fakes.scripted_openai import PORT, Json, Script

DIALOG = "to cancel"  # The last words of every approval dialog.

_DIALOG_SETTLING_SECONDS = 0.3
_CONFIG = f"""\
model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false
analytics.enabled = false
features.daemon_auto_start = false # It would copy 400 MB, and leave an updater running.
notice.model_migrations."gpt-5.5" = "gpt-6-sol"
sandbox_workspace_write.exclude_slash_tmp = true
model_providers.scripted.name = "scripted"
model_providers.scripted.base_url = "http://127.0.0.1:{PORT}/v1"
model_providers.scripted.wire_api = "responses"
"""


def unavailable_reason() -> str | None:
    return namespace.why_unavailable("codex", "Codex")


class Process:
    """`codex exec`, or the app-server."""

    def __init__(self, command: list[str], cwd: Path, env: dict[str, str], folder: Path) -> None:
        self._stdout, self._stderr = folder / "stdout", folder / "stderr"
        with self._stdout.open("wb") as stdout, self._stderr.open("wb") as stderr:
            self.process = subprocess.Popen(
                command,
                cwd=cwd,
                env=env,
                stdin=subprocess.DEVNULL,
                stdout=stdout,
                stderr=stderr,
                start_new_session=True,
            )

    def result(self, patience: float = 90) -> str:
        """Wait for the end, and return the model's last words."""
        if code := self.process.wait(patience):
            raise RuntimeError(f"codex exited {code}:\n{self._stderr.read_text()}")
        return self._stdout.read_text()

    def stop(self) -> None:
        """A kill, because after SIGTERM the app-server waits for its pending approvals."""
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()


class TerminalRun(Terminal):
    def type_line(self, text: str) -> None:
        """Marked as a paste, or a busy Codex can take the Enter for part of one."""
        self.send_keys(f"\x1b[200~{text}\x1b[201~")
        self.wait_for(text)
        time.sleep(_DIALOG_SETTLING_SECONDS)
        self.send_keys("Enter")

    def choose(self, once_shown: str, *keys: str) -> None:
        self.wait_for(once_shown)
        time.sleep(_DIALOG_SETTLING_SECONDS)
        self.send_keys(*keys)

    def answer_dialog(self, answer: Literal["yes", "no"]) -> None:
        self.wait_for(DIALOG)
        time.sleep(_DIALOG_SETTLING_SECONDS)
        self.send_keys("Enter" if answer == "yes" else "Escape")


class CodexDriver:
    """Entering writes Codex's settings. Leaving stops every process."""

    def __init__(
        self,
        scratch: Scratch,
        repos: list[Path],
        script: Script,
        config: str = "",
        home: Path | None = None,
    ) -> None:
        """Runs start in the first of `repos`, unless they name another."""
        self.home = home or scratch.home / ".codex"
        self._scratch = scratch
        self._repos = repos
        self._script = script
        self._config = config
        self._on_server: tuple[str, ...] = ()
        self._cleanup = ExitStack()

    def __enter__(self) -> Self:
        if reason := unavailable_reason():
            raise RuntimeError(reason)
        self.home.mkdir(exist_ok=True)
        trust = (f'projects.{json.dumps(str(r))}.trust_level = "trusted"\n' for r in self._repos)
        (self.home / "config.toml").write_text(f"{_CONFIG}{''.join(trust)}{self._config}\n")
        # Not under the scratch home, whose path may be too long for tmux's socket.
        temporary = tempfile.TemporaryDirectory(prefix="codex-", ignore_cleanup_errors=True)
        self._folder = Path(self._cleanup.enter_context(temporary))
        (self._folder / "script.json").write_text(json.dumps(self._script))
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._cleanup.close()

    def start_server(self) -> Process:
        """Listen where the shared daemon would."""
        socket = self.home / "app-server-control" / "app-server-control.sock"
        self._remove_socket(socket)
        self._cleanup.callback(self._remove_socket, socket)
        server = self._start(self._scratch.home, "app-server", "--listen", "unix://")
        wait_until(socket.exists, "the app-server's socket")
        self._on_server = ("--remote", "unix://")
        return server

    def start_exec(self, prompt: str, *options: str, repo: Path | None = None) -> Process:
        return self._start(repo or self._repos[0], "exec", *options, prompt)

    def start_terminal(self, prompt: str, *options: str, repo: Path | None = None) -> TerminalRun:
        """With no options, it is told to use the app-server, if one was started."""
        return self._open(repo or self._repos[0], prompt, *(options or self._on_server))

    def start_plain_terminal(self, prompt: str) -> TerminalRun:
        """It looks for the app-server only briefly, so on a busy machine it may go without."""
        return self._open(self._repos[0], prompt)

    def received(self) -> list[Json]:
        """The requests that the model got, without those in which Codex asks for a title."""
        lines = (self._folder / "received.jsonl").read_text().split("\n")[:-1]
        return [one for one in map(json.loads, lines) if "format" not in (one["text"] or {})]

    def put_on_path(self) -> None:
        """For a bridge that is started from now on."""
        namespace.put_on_path(self._scratch, "codex", self._command(), self._env())

    def trust_hooks(self) -> None:
        """Do what "Trust all and continue" does in the terminal."""
        listed = self._ask_own_server("hooks/list", {"cwds": [str(self._repos[0])]})
        with (self.home / "config.toml").open("a") as config:
            for hook in listed["data"][0]["hooks"]:
                key, digest = json.dumps(hook["key"]), json.dumps(hook["currentHash"])
                config.write(f"\n[hooks.state.{key}]\ntrusted_hash = {digest}\n")

    def _ask_own_server(self, method: str, params: Json) -> Json:
        hello = {"clientInfo": {"name": "driver", "version": "0"}}
        messages = [
            {"id": 0, "method": "initialize", "params": hello},
            {"method": "initialized"},
            {"id": 1, "method": method, "params": params},
        ]
        with subprocess.Popen(
            self._command("app-server"),
            cwd=self._scratch.home,
            env=self._env(),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            text=True,
        ) as server:
            assert server.stdin and server.stdout
            print(*map(json.dumps, messages), sep="\n", file=server.stdin, flush=True)
            replies = map(json.loads, server.stdout)
            result: Json = next(reply for reply in replies if reply.get("id") == 1)["result"]
            server.stdin.close()
            server.stdout.read()
        return result

    def _remove_socket(self, link: Path) -> None:
        """A killed server leaves its socket behind, outside its home."""
        for path in (link.resolve(), link):
            with suppress(FileNotFoundError):
                path.unlink()

    def _start(self, cwd: Path, *arguments: str) -> Process:
        run = Process(self._command(*arguments), cwd, self._env(), self._new_run_folder())
        self._cleanup.callback(run.stop)
        return run

    def _open(self, cwd: Path, prompt: str, *options: str) -> TerminalRun:
        command = self._command(*options, *filter(None, [prompt]))
        run = TerminalRun(command, cwd, self._env(), self._new_run_folder())
        self._cleanup.callback(run.stop)
        return run

    def _command(self, *arguments: str) -> list[str]:
        launcher = namespace.launch("tools.drivers.codex_launcher")
        codex = str(namespace.find_agent("codex"))
        return [*launcher, str(self._folder / "script.json"), codex, *arguments]

    def _env(self) -> dict[str, str]:
        own_home = self.home != self._scratch.home / ".codex"
        return self._scratch.env | {
            **({"CODEX_HOME": str(self.home)} if own_home else {}),
            "TMPDIR": str(self._folder),
            "TERM": "xterm-256color",
            "SHELL": "/bin/bash",
        }

    def _new_run_folder(self) -> Path:
        return Path(tempfile.mkdtemp(dir=self._folder))

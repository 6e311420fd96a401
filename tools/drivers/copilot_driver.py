"""The real Copilot CLI with a scripted model."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path
from typing import ClassVar, Literal

from tools.drivers.chat_driver import ChatDriver
from tools.drivers.scratch import wait_until
from tools.drivers.terminal import Terminal
from tools.fakes.scripted_chat import PORT, Json, call

PATIENCE = 120  # It can take most of a minute to start on a busy machine.
DIALOG = "Do you want to"
_KEY_SECONDS = 20


class CopilotTerminal(Terminal):
    def wait_for_dialog(self) -> None:
        self.wait_for(DIALOG, PATIENCE)

    def answer_dialog(self, answer: Literal["yes", "no"]) -> None:
        """A no is Esc, which also ends the turn."""
        self.wait_for_dialog()
        wait_until(
            lambda: self._rows("permission.requested") > self._rows("permission.completed"),
            "the dialog to be on record",
            PATIENCE,
        )
        self.press_until("permission.completed", "1" if answer == "yes" else "Escape")

    def interrupt(self) -> None:
        """With no dialog open, that takes Esc twice in quick succession."""
        before = self._rows("abort")

        def press() -> bool:
            self.send_keys("Escape")
            with suppress(TimeoutError):
                return wait_until(lambda: self._rows("abort") > before, "the turn to end", 0.3)
            return False

        wait_until(press, "Esc to take", PATIENCE)

    def press_until(self, row: str, key: str) -> None:
        """Again if Copilot's record gains no such row: a dialog can be drawn before it listens."""
        before = self._rows(row)

        def press() -> bool:
            self.send_keys(key)
            with suppress(TimeoutError):
                return wait_until(lambda: self._rows(row) > before, row, _KEY_SECONDS)
            return False

        wait_until(press, f"{key} to take", PATIENCE)

    def _rows(self, kind: str) -> int:
        records = Path(self._env["HOME"]).glob(".copilot/session-state/*/events.jsonl")
        return sum(path.read_bytes().count(b'{"type":"%b"' % kind.encode()) for path in records)


class CopilotDriver(ChatDriver):
    NAME, TITLE = "copilot", "Copilot CLI"
    VARIABLES: ClassVar = {
        "COPILOT_OFFLINE": "true",
        "COPILOT_PROVIDER_BASE_URL": f"http://127.0.0.1:{PORT}/v1",
        "COPILOT_MODEL": "gpt-4.1",
    }

    @staticmethod
    def shell(command: str) -> Json:
        return call("bash", command=command, description="A step of the task")

    def start_terminal(self, prompt: str, *options: str) -> CopilotTerminal:
        return self._open(CopilotTerminal, *options, "-i", prompt)

    def start_headless(self, prompt: str, *options: str) -> subprocess.Popen[str]:
        process = subprocess.Popen(
            self._command(*options, "-p", prompt),
            cwd=self._repo,
            env=self._env(),
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        self._cleanup.enter_context(process)
        self._cleanup.callback(_end_group, process)
        return process

    def _write_settings(self) -> None:
        path = self._scratch.home / ".copilot/config.json"
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps({"trustedFolders": [str(self._repo)]}))


def _end_group(process: subprocess.Popen[str]) -> None:
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGKILL)

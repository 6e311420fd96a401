"""A program in a private tmux server, whose screen can be read and typed at."""

import os
import signal
import subprocess
from contextlib import suppress
from pathlib import Path

from tools.drivers.scratch import wait_until


class Terminal:
    def __init__(self, command: list[str], repo: Path, env: dict[str, str], folder: Path) -> None:
        self._env = env
        self._socket = folder / "tmux"
        self._stopped = False
        variables = [f"{name}={value}" for name, value in env.items()]
        session = ["new-session", "-d", "-x", "120", "-y", "50", "-P", "-F", "#{pane_pid}"]
        self.pid = int(self._tmux(*session, "env", "-i", "-C", str(repo), *variables, *command))

    def screen(self) -> str:
        return self._tmux("capture-pane", "-p")

    def send_keys(self, *keys: str) -> None:
        """Each is text, or one of tmux's key names such as `Enter` or `C-c`."""
        self._tmux("send-keys", "--", *keys)

    def wait_for(self, text: str, patience: float = 30) -> None:
        try:
            wait_until(lambda: text in self.screen(), repr(text), patience)
        except TimeoutError as error:
            error.add_note(self.screen())
            raise

    def stop(self) -> None:
        """Close the terminal, as a person might."""
        if self._stopped:
            return
        self._stopped = True
        with suppress(subprocess.CalledProcessError):  # The server ends when the CLI does.
            self._tmux("kill-server")
        try:
            wait_until(lambda: not _is_running(self.pid), "the CLI to exit", 10)
        except TimeoutError:
            os.kill(self.pid, signal.SIGKILL)

    def _tmux(self, *args: str) -> str:
        command = ["tmux", "-S", str(self._socket), "-f", os.devnull, *args]
        return subprocess.run(
            command, env=self._env, capture_output=True, text=True, check=True
        ).stdout


def _is_running(pid: int) -> bool:
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0]
    except OSError:
        return False
    return state != "Z"

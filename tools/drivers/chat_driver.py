"""A real agent with a scripted chat model, in a network namespace that has only loopback."""

import json
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import ClassVar, Self, TypeVar

from tools.drivers import namespace
from tools.drivers.scratch import Scratch
from tools.drivers.terminal import Terminal
from tools.fakes.scripted_chat import Script

T = TypeVar("T", bound=Terminal)


class ChatDriver:
    """Entering writes the agent's settings. Leaving closes every terminal."""

    NAME: ClassVar[str]
    TITLE: ClassVar[str]
    VARIABLES: ClassVar[dict[str, str]]
    LAUNCHER = "tools.drivers.chat_launcher"

    def __init__(self, scratch: Scratch, repo: Path, script: Script) -> None:
        self._scratch = scratch
        self._repo = repo
        self._script = script
        self._cleanup = ExitStack()

    @classmethod
    def unavailable_reason(cls) -> str | None:
        return namespace.why_unavailable(cls.NAME, cls.TITLE)

    def __enter__(self) -> Self:
        if reason := self.unavailable_reason():
            raise RuntimeError(reason)
        # Not under the scratch home, whose path may be too long for tmux's socket.
        temporary = tempfile.TemporaryDirectory(prefix=f"{self.NAME}-", ignore_cleanup_errors=True)
        self._folder = Path(self._cleanup.enter_context(temporary))
        self._script_file, self._record = self._folder / "script.json", self._folder / "heard.jsonl"
        self._script_file.write_text(json.dumps(self._script))
        self._record.touch()
        self._write_settings()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._cleanup.close()

    def put_on_path(self) -> None:
        """For a bridge that is started from now on."""
        namespace.put_on_path(self._scratch, self.NAME, self._command(), self._env())

    def heard(self, role: str) -> list[str]:
        """What the model was last shown from "user" or "tool", oldest first."""
        requests = self._record.read_bytes().split(b"\n")[:-1]
        return [text for who, text in json.loads(requests[-1]) if who == role] if requests else []

    def _write_settings(self) -> None:
        raise NotImplementedError

    def _open(self, kind: type[T], *arguments: str) -> T:
        folder = Path(tempfile.mkdtemp(dir=self._folder))
        terminal = kind(self._command(*arguments), self._repo, self._env(), folder)
        self._cleanup.callback(terminal.stop)
        return terminal

    def _command(self, *arguments: str) -> list[str]:
        files = [str(self._script_file), str(self._record)]
        program = str(namespace.find_agent(self.NAME))
        return [*namespace.launch(self.LAUNCHER), *files, program, *arguments]

    def _env(self) -> dict[str, str]:
        own = {"TMPDIR": str(self._folder), "TERM": "xterm-256color", "SHELL": "/bin/bash"}
        return self._scratch.env | own | self.VARIABLES

"""Heredocs that only fill a file, which the preview must leave out."""

import posixpath
from collections import Counter

from actors.classifier.shell.script import Heredoc
from actors.classifier.shell.values import UNKNOWN

_MAX_FOLDED = 200
_PROCESS = UNKNOWN + "${_"  # A file named so may be `>(sh)`.


class FileContents:
    def __init__(self) -> None:
        self.is_complete = False  # Whether the whole command was followed.
        self._written: list[tuple[Heredoc, tuple[str, ...]]] = []
        self._run: set[str] = set()

    def wrote(self, heredoc: Heredoc, files: tuple[str, ...]) -> None:
        if heredoc.body and not any(file.startswith(_PROCESS) for file in files):
            self._written.append((heredoc, files))

    def ran(self, file: str) -> None:
        self._run.add(posixpath.basename(file))

    def fold(self, command: str) -> str:
        """Replace each body with its line count, unless the same request runs that file."""
        if not self.is_complete or len(self._written) > _MAX_FOLDED:
            return _up_to_first_heredoc(command)
        summaries, counts = {}, Counter[str]()
        for heredoc, files in self._written:
            if self._run.isdisjoint(map(posixpath.basename, files)):
                body = f"\n{heredoc.body}{heredoc.closing_line}"
                summaries[body] = f"\n{_summary(heredoc)}\n{heredoc.closing_line}"
                counts[body] += 1
        for body, summary in summaries.items():
            if command.count(body) == counts[body]:  # Another copy may be one that runs.
                command = command.replace(body, summary)
        return command


def _summary(heredoc: Heredoc) -> str:
    lines = heredoc.body.removesuffix("\n").count("\n") + 1
    running = "".join(f", running $({text})" for text in heredoc.substitutions)
    return f"[{lines} line{'s' * (lines != 1)}{running}]"


def _up_to_first_heredoc(command: str) -> str:
    marker = command.find("<<")
    end = command.find("\n", marker) if marker >= 0 else -1
    return command if end < 0 else f"{command[:end]}\n[cut: {len(command) - end:,} more characters]"

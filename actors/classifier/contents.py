"""Heredocs that only fill a file, which the preview must leave out."""

import posixpath
from collections import Counter

from actors.classifier.shell.script import Heredoc

_MAX_FOLDED = 200


class FileContents:
    def __init__(self) -> None:
        self._written: list[tuple[Heredoc, list[str], list[str]]] = []
        self._run: set[str] = set()

    def wrote(self, heredoc: Heredoc, files: list[str], substitutions: list[str]) -> None:
        self._written.append((heredoc, files, substitutions))

    def ran(self, file: str) -> None:
        self._run.add(posixpath.basename(file))

    def fold(self, command: str) -> str:
        """Replace each body with its line count, unless the same request runs that file."""
        summaries, counts = {}, Counter[str]()
        for heredoc, files, substitutions in self._written[:_MAX_FOLDED]:
            if heredoc.body and self._run.isdisjoint(map(posixpath.basename, files)):
                lines = len(heredoc.body.removesuffix("\n").split("\n"))
                running = "".join(f", running $({text})" for text in substitutions)
                summary = f"[{lines} line{'s' * (lines != 1)}{running}]"
                closing = heredoc.closing_line
                summaries[f"\n{heredoc.body}{closing}"] = f"\n{summary}\n{closing}"
                counts[f"\n{heredoc.body}{closing}"] += 1
        for body, summary in summaries.items():
            if command.count(body) == counts[body]:  # Another copy may be one that runs.
                command = command.replace(body, summary)
        return command

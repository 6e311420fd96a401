"""What a command's redirects read, write and feed it."""

from __future__ import annotations

from typing import TYPE_CHECKING

from actors.classifier.rules import common
from actors.classifier.shell.expansion import expand, expand_text
from actors.classifier.shell.script import Command, Heredoc
from actors.classifier.shell.values import DOWNLOADED_NAME, Stream
from actors.classifier.shell.words import WordReader

if TYPE_CHECKING:
    from actors.classifier.interpreter import Shell


class Redirects:
    def __init__(self, command: Command, stdin: Stream, shell: Shell) -> None:
        self.stdin = stdin
        self.files: list[str] = []
        self.heredocs: list[tuple[Heredoc, list[str]]] = []  # Each with the commands that it runs.
        self._shell = shell
        for redirect in command.redirects:
            if redirect.heredoc:
                self._feed(self._heredoc_text(redirect.heredoc))
            elif redirect.operator == "<<<":
                self._feed(expand_text(redirect.target, shell)[0])
            else:
                for target in expand(redirect.target, shell):
                    self._open(redirect.operator, target)

    def _open(self, operator: str, target: str) -> None:
        if operator in (">&", "<&") and (target.isdigit() or target == "-"):
            return
        if target.startswith(("/dev/tcp/", "/dev/udp/")):
            self._shell.note(common.NETWORK)
        if operator == "<":
            self._shell.touch(target, "read")
            self._replace_input(Stream(downloaded=DOWNLOADED_NAME in target))
        else:
            self._shell.touch(target, "write")
            if not target.startswith("/dev/"):
                self.files.append(target)

    def _heredoc_text(self, heredoc: Heredoc) -> str:
        text, substitutions = heredoc.body, []
        if heredoc.expands:
            reader = WordReader(text, self._shell.budget)
            word = reader.expandable()
            parts = word.parts or ()
            substitutions = [part.text for part in parts if part.kind in ("command", "backticks")]
            substitutions += [
                part.text
                for part in parts
                if part.kind == "opaque" and ("$(" in part.text or "`" in part.text)
            ]
            text = expand_text(word, self._shell)[0]
        self.heredocs.append((heredoc, substitutions))
        return text

    def _feed(self, text: str) -> None:
        self._shell.note(common.HEREDOC)
        self._shell.check_secret_variables(text)
        self._replace_input(Stream(text, DOWNLOADED_NAME in text, unread=True))

    def _replace_input(self, stream: Stream) -> None:
        self._shell.discard(self.stdin)
        self.stdin = stream

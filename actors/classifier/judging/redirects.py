"""What a command's redirects read, write and feed it."""

from actors.classifier.judging import common
from actors.classifier.judging.expansion import expand, expand_text
from actors.classifier.judging.state import Shell
from actors.classifier.shell.script import Command, Heredoc
from actors.classifier.shell.values import DOWNLOADED_NAME, Stream
from actors.classifier.shell.words import Part, WordReader


class Redirects:
    def __init__(self, command: Command, stdin: Stream, shell: Shell) -> None:
        self.stdin = stdin
        self.files: list[str] = []
        self._shell = shell
        for redirect in command.redirects:
            if redirect.heredoc:
                self._feed(self._heredoc_text(redirect.heredoc), redirect.heredoc)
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
            remote = DOWNLOADED_NAME in target or target.startswith("/dev/tcp/")
            saved = self._shell.saved.load(target, self._shell.folders)
            self._replace_input(Stream(downloaded=True) if remote else saved)
        else:
            self._shell.touch(target, "write")
            if not target.startswith("/dev/"):
                self.files.append(target)
                if not self._shell.only_text:
                    self._shell.executed.word(target)

    def _heredoc_text(self, heredoc: Heredoc) -> str:
        if not heredoc.expands:
            return heredoc.body
        word = WordReader(heredoc.body, self._shell.budget).expandable()
        heredoc.substitutions = [part.text for part in word.parts or () if _runs_commands(part)]
        return expand_text(word, self._shell)[0]

    def _feed(self, text: str, heredoc: Heredoc | None = None) -> None:
        self._shell.note(common.HEREDOC)
        with self._shell.also_marking(text):
            self._shell.check_secret_variables(text)
        self._replace_input(Stream(text, DOWNLOADED_NAME in text, unread=True, heredoc=heredoc))

    def _replace_input(self, stream: Stream) -> None:
        self._shell.discard(self.stdin)
        self.stdin = stream


def _runs_commands(part: Part) -> bool:
    if part.kind == "opaque":
        return "$(" in part.text or "`" in part.text
    return part.kind in ("command", "backticks")

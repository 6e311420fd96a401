"""What a request puts in files: for its later commands, and for its preview."""

import posixpath

from actors.classifier.shell.script import Heredoc
from actors.classifier.shell.values import NOTHING, UNKNOWN, Folders, Stream, merge
from events.containment import folded
from events.edits import TrackedText

MAX_FILES = 64
_MAX_FOLDED = 200
_PROCESS = UNKNOWN + "${_"  # A file named so may be `>(sh)`.


class SavedFiles:
    """A later write may be skipped, so each adds to what a file may hold."""

    def __init__(self) -> None:
        self._contents: dict[str, Stream] = {}
        self.has_any = False

    def save(self, path: str, folders: Folders, stream: Stream) -> None:
        if (stream.downloaded or stream.gist) and not path.startswith("/dev/"):
            for key in _keys(path, folders):
                if key in self._contents or len(self._contents) < MAX_FILES:
                    self._contents[key] = merge(self._contents.get(key, NOTHING), stream)
                    self.has_any = True

    def save_as_pipe(self, stream: Stream) -> str:
        """A name for the output of a process substitution."""
        name = f"{UNKNOWN}${{_pipe{len(self._contents)}}}"
        self.save(name, (None,), stream)
        return name

    def load(self, path: str, folders: Folders) -> Stream:
        found = NOTHING
        for key in _keys(path, folders) if self._contents else ():
            found = merge(found, self._contents.get(key, NOTHING))
        return found


def _keys(path: str, folders: Folders) -> set[str]:
    if path.startswith(UNKNOWN):
        return {path}
    return {folded(posixpath.normpath(posixpath.join(folder or "", path))) for folder in folders}


class FileContents:
    """Heredocs that only fill a file, which the preview must leave out."""

    def __init__(self) -> None:
        self.is_complete = False  # Whether the whole command was followed.
        self._written: list[tuple[Heredoc, tuple[str, ...]]] = []
        self._run: set[str] = set()

    def wrote(self, heredoc: Heredoc, files: tuple[str, ...]) -> None:
        if heredoc.body and not any(file.startswith(_PROCESS) for file in files):
            self._written.append((heredoc, files))

    def ran(self, file: str) -> None:
        self._run.add(_name(file))

    def fold(self, command: TrackedText) -> None:
        """Replace each body with its line count, unless the same request runs that file."""
        if not self.is_complete or len(self._written) > _MAX_FOLDED:
            _cut_at_first_heredoc(command)
            return
        if not self._written:
            return
        copies: dict[str, list[Heredoc]] = {}
        for heredoc, files in self._written:
            if self._run.isdisjoint(map(_name, files)):
                copies.setdefault(f"\n{heredoc.body}{heredoc.closing_line}", []).append(heredoc)
        for lines, heredocs in copies.items():
            starts = [at + 1 for at in command.starts_of(lines)]
            if len(starts) == len(heredocs):  # Another copy may be one that runs.
                length, summary = len(heredocs[-1].body), f"{_summary(heredocs[-1])}\n"
                command.edit([(at, at + length, summary) for at in starts])


def _name(file: str) -> str:
    return folded(posixpath.basename(file))


def _summary(heredoc: Heredoc) -> str:
    lines = heredoc.body.removesuffix("\n").count("\n") + 1
    running = "".join(f", running $({text})" for text in heredoc.substitutions)
    return f"[{lines} line{'s' * (lines != 1)}{running}]"


def _cut_at_first_heredoc(command: TrackedText) -> None:
    text = command.text
    marker = text.find("<<")
    if marker >= 0 and (end := text.find("\n", marker)) >= 0:
        command.edit([(end, len(text), f"\n[cut: {len(text) - end:,} more characters]")])

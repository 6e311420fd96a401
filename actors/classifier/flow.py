"""Following data through the filters and files of one request, to where it may be run."""

from __future__ import annotations

import binascii
import posixpath
from contextlib import suppress
from typing import TYPE_CHECKING

from actors.classifier.shell.values import NOTHING, UNKNOWN, Folders, Stream

if TYPE_CHECKING:
    from actors.classifier.call import Call

_MAX_FILES = 64
_MAX_TEXT = 16 * 1024
_UNPACKERS = ("gunzip", "gzip", "bunzip2", "bzip2", "unxz", "xz", "zstd")
_FILTERS = frozenset(
    "cat tee tac head tail sort uniq grep rg sed awk tr cut envsubst iconv pv dos2unix".split()  # noqa: SIM905
)


class SavedFiles:
    """What the request itself has put in files. A later write may be skipped, so each adds."""

    def __init__(self) -> None:
        self._contents: dict[str, Stream] = {}

    def __bool__(self) -> bool:
        return bool(self._contents)

    def save(self, path: str, folders: Folders, stream: Stream) -> None:
        if (stream.downloaded or stream.gist) and not path.startswith("/dev/"):
            for key in _keys(path, folders):
                if key in self._contents or len(self._contents) < _MAX_FILES:
                    self._contents[key] = merge(self._contents.get(key, NOTHING), stream)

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


def merge(first: Stream, second: Stream) -> Stream:
    if second is NOTHING:
        return first
    texts = dict.fromkeys(filter(None, (first.gist, second.gist)))
    return Stream(
        downloaded=first.downloaded or second.downloaded, resembles="\n".join(texts)[:_MAX_TEXT]
    )


def pass_on(call: Call, stdin: Stream) -> None:
    """Work out what a program that has been judged prints or saves of what it was given."""
    if call.name in ("curl", "wget"):
        _save_under_remote_name(call)
    if call.name in _UNPACKERS:
        for archive in call.args[:_MAX_FILES]:
            unpacked = posixpath.splitext(archive)[0]
            saved = call.shell.saved
            saved.save(unpacked, call.folders, saved.load(archive, call.folders))
    given = merge(stdin, call.files_read)
    if call.files_read.downloaded:
        call.output = call.output._replace(downloaded=True)
    if not given.gist or call.output.text is not None:
        return
    if call.name in _FILTERS:
        call.output = call.output._replace(resembles=given.gist)
    elif call.name == "base64" and not {"-d", "-D", "--decode"}.isdisjoint(call.args):
        with suppress(ValueError):
            decoded = binascii.a2b_base64(given.gist[:_MAX_TEXT]).decode(errors="replace")
            call.output = call.output._replace(resembles=decoded)


def remember_links(call: Call) -> None:
    """A symlink that the request makes is not on the disk yet, but later paths go through it."""
    operands = [arg for arg in call.args if not arg.startswith("-")]
    is_symbolic = any(arg == "--symbolic" or _has_letter(arg, "s") for arg in call.args)
    if is_symbolic and 0 < len(operands) <= 2 and UNKNOWN not in "".join(operands):
        target, name = (*operands, ".")[:2]
        for folder in filter(None, call.folders):
            call.shell.paths.add_link(name, target, folder)


def _save_under_remote_name(call: Call) -> None:
    asks = any(arg.startswith("--remote-name") or _has_letter(arg, "O") for arg in call.args)
    if asks == (call.name == "curl"):  # For wget, `-O` gives the name instead.
        for address in (arg for arg in call.args if "/" in arg):
            name = posixpath.basename(address.partition("?")[0])
            call.shell.saved.save(name, call.folders, Stream(downloaded=True))


def _has_letter(arg: str, letter: str) -> bool:
    return arg[:1] == "-" and arg[:2] != "--" and letter in arg


def _keys(path: str, folders: Folders) -> set[str]:
    if path.startswith(UNKNOWN):
        return {path}
    return {posixpath.normpath(posixpath.join(folder or "", path)) for folder in folders}

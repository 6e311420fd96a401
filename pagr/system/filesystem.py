"""The real filesystem, as the registry and the classifier question it."""

import os
import stat
from contextlib import suppress
from functools import lru_cache
from itertools import islice

from events.containment import folded
from events.facts import PathKind

_MAX_ENTRIES = 2000  # Bounds the cost of one glob.
_MAX_TEXT_BYTES = 1 << 20
_NOT_NAMES = frozenset(("", ".", ".."))


class LocalFilesystem:
    def resolve(self, path: str) -> str:
        try:
            plain = path.replace("/./", "/").removesuffix("/.").removesuffix("/")
            return _as_stored(plain) or _as_stored(real := os.path.realpath(path)) or real
        except (OSError, ValueError, RecursionError):
            return "/(unresolvable)"  # Inside no project, so nothing is allowed on its account.

    def kind(self, path: str) -> PathKind:
        try:
            mode = os.stat(path).st_mode
        except (OSError, ValueError):
            return "missing"
        return "folder" if stat.S_ISDIR(mode) else "file" if stat.S_ISREG(mode) else "other"

    def entries(self, folder: str) -> tuple[str, ...] | None:
        try:
            with os.scandir(folder) as listing:
                names = [entry.name for entry in islice(listing, _MAX_ENTRIES + 1)]
        except (FileNotFoundError, NotADirectoryError):
            return ()
        except (OSError, ValueError):
            return None
        return tuple(sorted(names)) if len(names) <= _MAX_ENTRIES else None

    def read_text(self, path: str) -> str | None:
        if self.kind(path) != "file":  # Opening a named pipe would wait for ever.
            return None
        try:
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                return file.read(_MAX_TEXT_BYTES)
        except OSError:
            return None


def _as_stored(path: str) -> str | None:
    """A real path as the disk spells it, and None for any other.

    Most paths are real already, which is several times quicker to find out than to resolve them.
    """
    if not path.startswith("/") or not _NOT_NAMES.isdisjoint(names := path[1:].split("/")):
        return None
    stored = ""
    for at, name in enumerate(names):
        try:
            status = os.lstat(f"{stored}/{name}")
        except (FileNotFoundError, NotADirectoryError):
            return "/".join([stored, *names[at:]])  # Nothing below it exists either.
        except OSError:
            return None
        if stat.S_ISLNK(status.st_mode):
            return None
        stored += "/" + _stored_name(stored, name, status.st_ino, status.st_ctime_ns)
    return stored


@lru_cache(maxsize=4096)
def _stored_name(folder: str, name: str, inode: int, _changed_ns: int) -> str:
    """The name under which `folder` lists what it found as `name`. Renaming it changes its time."""
    if name.isascii() and not os.path.lexists(f"{folder}/{name.swapcase()}"):
        return name  # This folder tells cases apart.
    alike, wanted = [], folded(name)
    with suppress(OSError), os.scandir(f"{folder}/") as listing:
        for entry in listing:
            if entry.name == name:
                return name
            if folded(entry.name) == wanted:
                alike.append((entry.inode() != inode, entry.name))
    return min(alike)[1] if alike else name

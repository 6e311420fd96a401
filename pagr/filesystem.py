"""The real filesystem, as the registry and the classifier question it."""

import os
import stat
from itertools import islice

from events.facts import PathKind

_MAX_ENTRIES = 2000  # Bounds the cost of one glob.
_MAX_TEXT_BYTES = 1 << 20


class LocalFilesystem:
    def resolve(self, path: str) -> str:
        try:
            return path if _is_real(path) else os.path.realpath(path)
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


def _is_real(path: str) -> bool:
    """True of most paths, and several times quicker to find out than to resolve them."""
    if not path.startswith("/") or path.startswith("//") or os.path.normpath(path) != path:
        return False
    end = 0
    while end < len(path):
        end = found if (found := path.find("/", end + 1)) > 0 else len(path)
        try:
            if stat.S_ISLNK(os.lstat(path[:end]).st_mode):
                return False
        except (FileNotFoundError, NotADirectoryError):
            break  # Nothing below it exists either.
        except OSError:
            return False
    return True

"""Reading an agent's own files, where a fault means only that there is nothing to read."""

import os
import stat
from contextlib import suppress

MOST_READ_BYTES = 4 << 20  # At one look. A longer line is passed over.


class GrowingFile:
    """Gives each line once, from a little before where the file ended at first."""

    def __init__(self, path: str, look_back_bytes: int) -> None:
        self._path = path
        self._offset = max((size_of(path) or 0) - look_back_bytes, 0)

    def exists(self) -> bool:
        return os.path.isfile(self._path)

    def skip_backlog(self) -> bool:
        """Pass over as much as keeps the next look from reaching the end. True if there was any."""
        before = self._offset
        self._offset = max((size_of(self._path) or 0) - MOST_READ_BYTES, before)
        return self._offset > before

    def new_lines(self) -> list[bytes]:
        data = read_part(self._path, self._offset, MOST_READ_BYTES)
        lines, newline, _ = data.rpartition(b"\n")
        self._offset += len(lines + newline) or (len(data) if len(data) == MOST_READ_BYTES else 0)
        return lines.split(b"\n")


def size_of(path: str) -> int | None:
    with suppress(OSError, ValueError):
        return os.stat(path).st_size
    return None


def read_part(path: str, offset: int, most: int) -> bytes:
    """Only a regular file, and opened so that a pipe in its place cannot hold up the bridge."""
    with suppress(OSError, ValueError):
        descriptor = os.open(path, os.O_RDONLY | os.O_NONBLOCK)
        try:
            facts = os.fstat(descriptor)
            if stat.S_ISREG(facts.st_mode) and facts.st_size > offset:
                return os.pread(descriptor, min(most, facts.st_size - offset), offset)
        finally:
            os.close(descriptor)
    return b""

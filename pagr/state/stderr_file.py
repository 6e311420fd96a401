"""The file that takes a background service's standard error: last words, and stray noise."""

import os
from contextlib import suppress
from pathlib import Path

from pagr.state.home import Home

MAX_BYTES = 1 << 20
_LAST_WORDS_BYTES = 4096


def stderr_path(home: Home, service: str) -> Path:
    return home.diagnostics / f"{service}.stderr"


def clear(fd: int) -> None:
    """The service writes over this filler, so it can say why it stopped even on a full disk."""
    os.pwrite(fd, b" " * (_LAST_WORDS_BYTES - 1) + b"\n", 0)
    os.ftruncate(fd, _LAST_WORDS_BYTES)
    os.lseek(fd, 0, os.SEEK_SET)


def trim(path: Path) -> None:
    """Start over once it is too large. A standard error that leads elsewhere is not ours to cut."""
    with suppress(OSError):
        ours = os.fstat(2)
        if ours.st_size > MAX_BYTES and os.path.samestat(ours, path.stat()):
            clear(2)

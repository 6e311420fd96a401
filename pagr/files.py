"""Reading, replacing and locking state files."""

import fcntl
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from events.errors import PagrError

T = TypeVar("T")


def sync(fd: int) -> None:
    if sys.platform == "darwin":
        fcntl.fcntl(fd, fcntl.F_FULLFSYNC)  # Plain fsync stops at the drive's cache.
    else:
        os.fsync(fd)


def sync_folder(folder: Path) -> None:
    fd = os.open(folder, os.O_RDONLY)
    try:
        os.fsync(fd)
    finally:
        os.close(fd)


def replace_file(path: Path, data: bytes, mode: int = 0o600) -> None:
    """Readers and crashes see the old bytes or the new. A symlink keeps pointing at the file."""
    target = Path(os.path.realpath(path))
    fd, temporary = tempfile.mkstemp(dir=target.parent, prefix=f".{target.name}.")
    try:
        with open(fd, "wb") as file:
            file.write(data)
            file.flush()
            os.fchmod(fd, mode)
            sync(fd)
        os.replace(temporary, target)
    except BaseException:
        with suppress(OSError):
            os.unlink(temporary)
        raise
    sync_folder(target.parent)


def read_json(path: Path, shape: type[T], hint: str) -> T | None:
    """None if the file is missing. Any other failure is an error that names the cause."""
    import json  # Unlike msgspec, it reads what editors save and gives a line and column.

    try:
        document = json.loads(path.read_bytes(), object_pairs_hook=without_repeats)
        return msgspec.convert(document, shape)
    except FileNotFoundError:
        return None
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        raise PagrError(f"{path} cannot be read: {error}.", hint) from error


def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for key, value in pairs:
        if key in members:  # A rewrite would drop one of the two.
            raise ValueError(f"the key `{key}` appears twice in one object")
        members[key] = value
    return members


def write_json(path: Path, value: object, mode: int = 0o600) -> None:
    replace_file(path, msgspec.json.format(msgspec.json.encode(value), indent=2) + b"\n", mode)


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Hold a short lock, waiting for it if need be."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        fcntl.flock(fd, fcntl.LOCK_EX)
        yield
    finally:
        os.close(fd)

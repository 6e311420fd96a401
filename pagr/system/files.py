"""Reading, replacing and locking state files."""

import errno
import fcntl
import os
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TypeVar

import msgspec

from events.errors import PagrError

T = TypeVar("T")

_LOOK_SECONDS = 0.02

# How a filesystem, such as a network home's, says that it has no such operation.
_UNSUPPORTED = {errno.ENOTSUP, errno.EOPNOTSUPP, errno.ENOTTY, errno.EINVAL, errno.ENOSYS}


def sync(fd: int) -> None:
    """A sync that failed is never tried another way, which could succeed with the data lost."""
    if sys.platform == "darwin":
        with _where_supported():
            fcntl.fcntl(fd, fcntl.F_FULLFSYNC)  # Plain fsync stops at the drive's cache.
            return
    os.fsync(fd)


def sync_folder(folder: Path) -> None:
    fd = os.open(folder, os.O_RDONLY)
    try:
        with _where_supported():
            os.fsync(fd)
    finally:
        os.close(fd)


@contextmanager
def _where_supported() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise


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
def locked(path: Path, patience: float | None = None) -> Iterator[None]:
    """Hold a short lock, waiting for it if need be. After `patience` seconds that is an OSError."""
    fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
    try:
        for _ in range(round((patience or 0) / _LOOK_SECONDS)):
            with suppress(BlockingIOError):
                fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            time.sleep(_LOOK_SECONDS)
        fcntl.flock(fd, fcntl.LOCK_EX | (0 if patience is None else fcntl.LOCK_NB))
        yield
    finally:
        os.close(fd)

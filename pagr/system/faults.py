"""Putting what the disk or the system refused into words. Anything else is a bug in Pagr."""

import errno
import os
import sqlite3
import tempfile
from pathlib import Path

from events.errors import PagrError

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT)
_PROBE_BYTES = 64 << 10  # Opening the database takes half of this.
_STORAGE_CODES = (
    sqlite3.SQLITE_FULL,
    sqlite3.SQLITE_IOERR,
    sqlite3.SQLITE_CORRUPT,
    sqlite3.SQLITE_NOTADB,
    sqlite3.SQLITE_READONLY,
    sqlite3.SQLITE_CANTOPEN,
)

BUSY = "Another program has the gateway's database locked."


def unwrapped(error: BaseException) -> BaseException:
    """Nurseries wrap even a single error."""
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return error


def explain(error: BaseException, database: Path) -> PagrError | None:
    error = unwrapped(error)
    if isinstance(error, PagrError):
        return error
    if isinstance(error, OSError):
        return _system_fault(error)
    if is_storage_fault(error) or is_busy(error):
        return database_fault(error, database)
    return None


def is_storage_fault(error: BaseException) -> bool:
    """Of a group: whether it holds one."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_storage_fault, error.exceptions))
    return _sqlite_code(error) in _STORAGE_CODES


def is_lack_of_room(error: BaseException) -> bool:
    """Of a group: whether it holds one. SQLite calls some plain I/O errors: see `lack_of_room`."""
    if isinstance(error, BaseExceptionGroup):
        return any(map(is_lack_of_room, error.exceptions))
    return _sqlite_code(error) == sqlite3.SQLITE_FULL or getattr(error, "errno", 0) in _NO_ROOM


def is_busy(error: BaseException) -> bool:
    """Another program has the database locked, so the same step can work later."""
    return _sqlite_code(error) == sqlite3.SQLITE_BUSY


def database_fault(error: BaseException, database: Path) -> PagrError:
    code = _sqlite_code(error)
    if code == sqlite3.SQLITE_FULL:
        return _system_fault(OSError(errno.ENOSPC, os.strerror(errno.ENOSPC), str(database)))
    if full := lack_of_room(database.parent):  # SQLite calls some of these plain I/O errors.
        return full
    hint = (
        "Close the program that has that file open, then try again."
        if is_busy(error)
        else "If the disk is sound, move that file away, run `pagr up` and link your channels."
    )
    return PagrError(f"{database} cannot be used: {error}.", hint)


def lack_of_room(folder: Path) -> PagrError | None:
    """Found by writing, since a count of free blocks knows nothing of quotas or inodes."""
    try:
        with tempfile.TemporaryFile(dir=folder) as probe:
            probe.write(os.urandom(_PROBE_BYTES))  # Zeros might be compressed away.
    except OSError as error:
        if error.errno in _NO_ROOM:
            return _system_fault(OSError(error.errno, error.strerror, str(folder)))
    return None


def _system_fault(error: OSError) -> PagrError:
    where = f": {error.filename}" if error.filename else ""
    hint = (
        "Free some disk space, then try again."
        if error.errno in _NO_ROOM
        else "Check that the path exists and that you may use it."
    )
    return PagrError(f"{error.strerror or error}{where}.", hint)


def _sqlite_code(error: BaseException) -> int:
    """The primary code, or 0 for an error that is not SQLite's."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF

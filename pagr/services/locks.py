"""One instance of each service: it holds a lock for life, and names its process and build there.

It holds a spare outside Pagr's folder too, so that it is still found once that folder is deleted.
"""

import atexit
import fcntl
import os
import time
from contextlib import suppress
from pathlib import Path

from events.errors import PagrError, Refused
from pagr.services.build import fingerprint
from pagr.state.home import Home
from pagr.system.folders import is_at, make_private_folder

_PROBE_SECONDS = 0.02
_BACKGROUND = b"background"


class Hold:
    """The kernel lets go when the process ends, however it ends."""

    def __init__(self, home: Home, service: str, background: bool = False) -> None:
        self._home = home
        self._service = service
        # Each line has one length, since a record is written over the last.
        manner = _BACKGROUND if background else b""
        self._record = b"%-20d\n%b\n%-10b\n" % (os.getpid(), fingerprint().encode(), manner)
        self._held: dict[Path, int] = {}

    def take(self) -> None:
        self._take_spare()
        self._take(self._home.lock(self._service))
        atexit.register(self._delete_spare)

    def renew(self) -> None:
        """Takes again a lock whose file was deleted. Refused if another process was quicker."""
        self._take_spare()
        with suppress(OSError):  # A home that is gone stays gone.
            if not self._has(self._home.lock(self._service)):
                self._home.run.mkdir(mode=0o700, exist_ok=True)
                self._take(self._home.lock(self._service))

    def _take_spare(self) -> None:
        spare = self._home.spare_lock(self._service)
        if self._has(spare):
            return
        try:
            make_private_folder(spare.parent)
        except (PagrError, OSError):
            return  # Another user can take that name, and must not keep Pagr from running.
        with suppress(OSError):
            self._take(spare)

    def _delete_spare(self) -> None:
        if self._has(spare := self._home.spare_lock(self._service)):
            spare.unlink(missing_ok=True)

    def _has(self, path: Path) -> bool:
        return path in self._held and is_at(self._held[path], path)

    def _take(self, path: Path) -> None:
        fd = os.open(path, os.O_RDWR | os.O_CREAT, 0o600)
        try:
            self._lock(fd)
            os.pwrite(fd, self._record, 0)
        except BaseException:
            os.close(fd)
            raise
        if path in self._held:
            os.close(self._held[path])
        self._held[path] = fd

    def _lock(self, fd: int) -> None:
        for _ in range(10):  # `is_held` takes the lock for an instant.
            with suppress(BlockingIOError):
                return fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
            time.sleep(_PROBE_SECONDS)
        raise Refused(f"The {self._service} is already running.", "Stop it with `pagr down`.")


def hold_for_life(home: Home, service: str, background: bool = False) -> Hold:
    hold = Hold(home, service, background)
    hold.take()
    return hold


def is_held(home: Home, service: str) -> bool:
    return bool(_records(home, service))


def holders(home: Home, service: str) -> list[int]:
    """Process ids. There are two only if an earlier version, which knows no spare, started one."""
    if not is_held(home, service):
        return []
    time.sleep(_PROBE_SECONDS)  # A service that is just starting has yet to replace the old id.
    return named(home, service)


def named(home: Home, service: str) -> list[int]:
    """As `holders`, but at once. So for an instant it can name the process before."""
    texts = (record.partition(b"\n")[0].strip() for record in _records(home, service))
    return list(dict.fromkeys(int(text) for text in texts if text.isdigit()))


def holder(home: Home, service: str) -> int | None:
    """The running service's process id."""
    return next(iter(holders(home, service)), None)


def background_holder(home: Home, service: str) -> int | None:
    """Its process id, if `pagr up` left it running and no service manager did."""
    pid = holder(home, service)
    return pid if any(_BACKGROUND in record for record in _records(home, service)) else None


def is_outdated(home: Home, service: str) -> bool:
    """Whether it is running, but from an installation other than this one as it is now."""
    if holder(home, service) is None:
        return False
    build = fingerprint().encode()
    return any(build not in record for record in _records(home, service))


def _records(home: Home, service: str) -> list[bytes]:
    """What the locks that are held say."""
    paths, spare = [home.lock(service)], home.spare_lock(service)
    with suppress(OSError):
        if spare.parent.lstat().st_uid == os.getuid():
            paths.append(spare)
    records = []
    for path in paths:
        with suppress(FileNotFoundError, NotADirectoryError), path.open("rb") as file:
            try:
                fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
            except BlockingIOError:
                records.append(file.read())
    return records

"""One instance of each service: it holds a lock for life, and names its process and build there."""

import fcntl
import os
import time

from events.errors import Refused
from pagr.build import fingerprint
from pagr.home import Home

_PROBE_SECONDS = 0.02


def hold_for_life(home: Home, service: str) -> None:
    """The descriptor is never closed. The kernel lets go when the process ends, however it ends."""
    record = b"%-20d\n%b\n" % (os.getpid(), fingerprint().encode())
    fd = os.open(home.lock(service), os.O_RDWR | os.O_CREAT, 0o600)
    for _ in range(10):  # `is_held` takes the lock for an instant.
        try:
            fcntl.flock(fd, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            time.sleep(_PROBE_SECONDS)
        else:
            os.pwrite(fd, record, 0)
            return
    os.close(fd)
    raise Refused(f"The {service} is already running.", "Stop it with `pagr down`.")


def is_held(home: Home, service: str) -> bool:
    try:
        with open(home.lock(service), "rb") as file:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def holder(home: Home, service: str) -> int | None:
    """The running service's process id."""
    if not is_held(home, service):
        return None
    time.sleep(_PROBE_SECONDS)  # A service that is just starting has yet to replace the old id.
    text = home.lock(service).read_bytes().partition(b"\n")[0].strip()
    return int(text) if text.isdigit() and is_held(home, service) else None


def is_outdated(home: Home, service: str) -> bool:
    """Whether it is running, but from an installation other than this one as it is now."""
    running = holder(home, service) is not None
    return running and fingerprint().encode() not in home.lock(service).read_bytes()

"""Telling whether a file has changed, without reading it."""

import time
from pathlib import Path

_TIMESTAMP_GRAIN_NS = 2_000_000_000  # Two writes this close together can leave the same stat.

Stamp = tuple[int, ...]


def settled_stamp(path: Path) -> Stamp | None:
    """None unless the next write is sure to change it. Take it before reading."""
    try:
        status = path.stat()
    except OSError:
        return None
    if abs(time.time_ns() - status.st_mtime_ns) < _TIMESTAMP_GRAIN_NS:
        return None
    return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns

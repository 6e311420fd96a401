"""Tells one installation of Pagr from another, even where both have the same version number."""

import hashlib
import os
import sys
import sysconfig
from pathlib import Path

_ROOT = Path(__file__).resolve().parents[2]
_PACKAGES = ("pagr", "actors", "events")
_SOURCES = (".py", ".html")  # Static files are read afresh for each request.


def fingerprint() -> str:
    """Changes when Pagr is reinstalled, edited or moved, or when Python or a library changes."""
    libraries = sorted(each.name for each in Path(sysconfig.get_path("purelib")).glob("*-info"))
    parts: list[object] = [sys.version, os.path.realpath(sys.prefix), libraries]
    for package in _PACKAGES:
        for folder, _, names in sorted(os.walk(_ROOT / package)):
            for path in sorted(f"{folder}/{name}" for name in names if name.endswith(_SOURCES)):
                status = os.lstat(path)
                parts.append((path, status.st_size, status.st_mtime_ns))
    return hashlib.sha256(ascii(parts).encode()).hexdigest()

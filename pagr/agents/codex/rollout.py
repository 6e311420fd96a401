"""What a thread's rollout file says that its hooks do not. It is Codex's own, so it is optional."""

import os
import stat
from typing import Any

import msgspec

from events.base import Receipt
from pagr.agents.codex.items import receipt_of

_HEAD_BYTES = 1 << 20
_TAIL_BYTES = 4 << 20  # A command's record holds up to 1 MiB of its output, more than once.


class _Item(msgspec.Struct):
    id: str = ""
    status: str = ""
    exit_code: Any = None


class _Payload(msgspec.Struct):
    originator: str = ""
    item: _Item | None = None


class _Record(msgspec.Struct):
    payload: _Payload


def is_headless(path: str | None) -> bool:
    """Only `codex exec` runs with no rollout file."""
    if path is None:
        return True
    return _payload(_read(path, _HEAD_BYTES).partition(b"\n")[0]).originator == "codex_exec"


def receipt(path: str, call_id: str) -> Receipt | None:
    for line in reversed(_read(path, _TAIL_BYTES, from_end=True).split(b"\n")):
        item = _payload(line).item if call_id.encode() in line else None
        if item and item.id == call_id and item.status in ("completed", "failed"):
            return receipt_of(item.status == "completed", item.exit_code)
    return None


def _payload(line: bytes) -> _Payload:
    try:
        return msgspec.json.decode(line, type=_Record).payload
    except (ValueError, RecursionError, msgspec.DecodeError):
        return _Payload()


def _read(path: str, size: int, from_end: bool = False) -> bytes:
    try:
        handle = os.open(path, os.O_RDONLY | os.O_NONBLOCK)  # A pipe would block the opening.
    except (OSError, ValueError):
        return b""
    try:
        status = os.fstat(handle)
        start = max(0, status.st_size - size) if from_end else 0
        return os.pread(handle, size, start) if stat.S_ISREG(status.st_mode) else b""
    except OSError:
        return b""
    finally:
        os.close(handle)

"""Claude Code's own files about a session. They are internal, so a fault means "no evidence"."""

import os
import stat
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct

from events.base import Receipt
from events.stored import TerminalAnswer
from pagr.agents import inputs

_MOST_READ_BYTES = 4 << 20  # At one look. A longer row is passed over.
_STATUS_BYTES = 64 << 10
_LOOK_BACK_BYTES = 256 << 10


class Result(NamedTuple):
    answer: TerminalAnswer
    by_person: bool  # False if a hook decided, or if the row does not say.
    receipt: Receipt | None = None


class _Block(Struct):
    tool_use_id: str | None = None


class _Message(Struct):
    content: list[_Block]


class _Decision(Struct):
    decision: str = ""
    source: str = ""


class _Row(Struct, rename="camel"):
    type: str
    message: _Message
    permission_decision: _Decision | None = None
    tool_denial_kind: str | None = None
    tool_call_ended: str | None = None


class _Status(Struct):
    status: str


class Transcript:
    """Finds the row that holds one call's result, reading each byte once."""

    def __init__(self, path: str, tool_use_id: str) -> None:
        self._path = path
        self._tool_use_id = tool_use_id
        self._offset = 0
        with suppress(OSError, ValueError):
            self._offset = max(os.stat(path).st_size - _LOOK_BACK_BYTES, 0)

    def exists(self) -> bool:
        return os.path.isfile(self._path)

    def result(self) -> Result | None:
        data = _read(self._path, self._offset, _MOST_READ_BYTES)
        rows, newline, _ = data.rpartition(b"\n")
        self._offset += len(rows + newline) or (len(data) if len(data) == _MOST_READ_BYTES else 0)
        for line in rows.split(b"\n"):
            if self._tool_use_id.encode() in line and (result := self._read_row(line)):
                return result
        return None

    def _read_row(self, line: bytes) -> Result | None:
        try:
            row = inputs.decode(line, _Row)
        except inputs.UnreadableInput:
            return None
        if row.type != "user" or _Block(self._tool_use_id) not in row.message.content:
            return None
        decision = row.permission_decision or _Decision()
        by_person = decision.source.startswith("user")
        if row.tool_call_ended == "stopped_during_run":
            return Result("allow", by_person, Receipt("interrupted"))
        if decision.decision in ("accept", "reject"):
            return Result("allow" if decision.decision == "accept" else "deny", by_person)
        return Result("deny", True) if row.tool_denial_kind == "user-rejected" else None


def session_status(path: str) -> str | None:
    """It is "waiting" while any dialog is open, and otherwise "busy" or "idle"."""
    try:
        return msgspec.json.decode(_read(path, 0, _STATUS_BYTES), type=_Status).status
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def last_written(path: str | None) -> int | None:
    with suppress(OSError, ValueError):
        return os.stat(path).st_mtime_ns if path else None
    return None


def _read(path: str, offset: int, most: int) -> bytes:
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

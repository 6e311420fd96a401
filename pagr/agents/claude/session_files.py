"""Claude Code's own files about a session. They are internal, so a fault means "no evidence"."""

import os
from contextlib import suppress
from typing import NamedTuple

import msgspec
from msgspec import Struct

from events.base import Receipt
from events.stored import TerminalAnswer
from pagr.agents import inputs
from pagr.agents.growing_file import MOST_READ_BYTES, GrowingFile, read_part, size_of

_STATUS_BYTES = 64 << 10
_LOOK_BACK_BYTES = 256 << 10


class CallResult(NamedTuple):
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


class _PromptRow(Struct, rename="camel"):
    type: str = ""
    prompt_id: str | None = None


class _Status(Struct):
    status: str


class SessionRecord(Struct, rename="camel"):
    status: str
    session_id: str | None = None
    prompted_at: float | None = None


class Transcript:
    """Finds the row that holds one call's result, reading each byte once."""

    def __init__(self, path: str, tool_use_id: str) -> None:
        self._file = GrowingFile(path, _LOOK_BACK_BYTES)
        self._tool_use_id = tool_use_id

    def exists(self) -> bool:
        return self._file.exists()

    def result(self) -> CallResult | None:
        for line in self._file.new_lines():
            if self._tool_use_id.encode() in line and (result := self._read_row(line)):
                return result
        return None

    def _read_row(self, line: bytes) -> CallResult | None:
        try:
            row = inputs.decode(line, _Row)
        except inputs.UnreadableInput:
            return None
        if row.type != "user" or _Block(self._tool_use_id) not in row.message.content:
            return None
        decision = row.permission_decision or _Decision()
        by_person = decision.source.startswith("user")
        if row.tool_call_ended == "stopped_during_run":
            return CallResult("allow", by_person, Receipt("interrupted"))
        if decision.decision in ("accept", "reject"):
            return CallResult("allow" if decision.decision == "accept" else "deny", by_person)
        return CallResult("deny", True) if row.tool_denial_kind == "user-rejected" else None


def session_status(path: str) -> str | None:
    """It is "waiting" while any dialog is open, and otherwise "busy" or "idle"."""
    try:
        return msgspec.json.decode(read_part(path, 0, _STATUS_BYTES), type=_Status).status
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None


def session_record(path: str | None, session_id: str) -> SessionRecord | None:
    """The file is a process's, which may have gone on to another session."""
    try:
        record = inputs.decode(read_part(path or "", 0, _STATUS_BYTES), SessionRecord)
    except inputs.UnreadableInput:
        return None
    return record if record.session_id in (None, session_id) else None


def prompts_since(path: str, offset: int) -> list[str | None] | None:
    """The prompt that each later `user` row belongs to. None if they cannot all be read."""
    size = size_of(path)
    if size is None or not 0 <= size - offset <= MOST_READ_BYTES:
        return None
    data = read_part(path, offset, MOST_READ_BYTES)
    prompts = []
    for line in data.split(b"\n"):
        with suppress(inputs.UnreadableInput):  # The first and the last can be parts of rows.
            if (row := inputs.decode(line, _PromptRow)).type == "user":
                prompts.append(row.prompt_id)
    return prompts if len(data) >= size - offset else None


def last_written(path: str | None) -> int | None:
    with suppress(OSError, ValueError):
        return os.stat(path).st_mtime_ns if path else None
    return None

"""The items of a turn: what a request is about, and how it ended. Output is never decoded."""

import hashlib
from typing import Any, NamedTuple

import msgspec

from events.actions import FileAccess, FileOp
from events.base import Decision, Receipt, Value

_OPS: dict[str, FileOp] = {"add": "write", "update": "edit", "delete": "delete"}
_MCP_REFUSALS = ("user rejected", "user cancel")


class _ChangeKind(msgspec.Struct):
    type: str
    move_path: str | None = None


class _Change(Value, frozen=True):
    path: str
    kind: _ChangeKind
    diff: str = ""


class Item(Value, frozen=True):
    type: str
    id: str = ""
    status: Any = None  # Kinds of item that Pagr does not know may use these names otherwise.
    exit_code: Any = None
    server: Any = None
    tool: Any = None
    arguments: Any = None
    error: Any = None
    changes: Any = None


class Subject(NamedTuple):
    """What is kept of a running item, in case a request names it. It holds no file contents."""

    item_id: str
    digest: str
    files: tuple[FileAccess, ...] = ()


class Outcome(NamedTuple):
    answer: Decision
    receipt: Receipt | None = None


def subject_of(item: Item) -> Subject | None:
    """A file change's request has no paths, and an MCP call's request has no item id."""
    if item.status != "inProgress":
        return None
    if item.type == "mcpToolCall":
        return Subject(item.id, digest(item.server, item.tool, item.arguments or {}))
    if item.type != "fileChange":
        return None
    try:
        changes = sorted(msgspec.convert(item.changes, list[_Change]), key=lambda one: one.path)
    except msgspec.ValidationError:
        return None
    if not changes or any(change.kind.type not in _OPS for change in changes):
        return None
    files = tuple(file for change in changes for file in _files(change))
    return Subject(item.id, digest(*changes), files)


def outcome_of(item: Item) -> Outcome | None:
    """None if the finished item does not show whether it was allowed."""
    if item.status == "declined":
        return Outcome("deny")
    if item.status not in ("completed", "failed"):
        return None
    complaint = str(item.error.get("message")) if isinstance(item.error, dict) else ""
    if item.type == "mcpToolCall" and complaint.startswith(_MCP_REFUSALS):
        return Outcome("deny")
    if item.type == "commandExecution" and item.status == "failed" and item.exit_code is None:
        return Outcome("deny")  # It never started: Codex could not read the answer that it got.
    return Outcome("allow", receipt_of(item.status == "completed", item.exit_code))


def receipt_of(succeeded: bool, exit_code: object) -> Receipt:
    code = exit_code if type(exit_code) is int and abs(exit_code) < 1 << 31 else None
    return Receipt("succeeded" if succeeded and not code else "failed", code)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


def _files(change: _Change) -> tuple[FileAccess, ...]:
    if destination := change.kind.move_path:
        return FileAccess(change.path, "delete"), FileAccess(destination, "write")
    return (FileAccess(change.path, _OPS[change.kind.type]),)

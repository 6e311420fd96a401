"""The items of a turn: what a request is about, and how it ended. Output is never decoded."""

import hashlib
from typing import Any, NamedTuple

import msgspec

from events.actions import FileAccess, FileOp
from events.base import Decision, Receipt, Value
from pagr.agents.codex import patches
from pagr.agents.codex.patches import FilePatch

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


class RunningItem(NamedTuple):
    """What is kept of a running item, in case a request names it."""

    item_id: str
    digest: str
    files: tuple[FileAccess, ...] = ()
    patches: tuple[FilePatch, ...] = ()  # File contents, which go into no action.


class ItemOutcome(NamedTuple):
    answer: Decision
    receipt: Receipt | None = None


def subject_of(item: Item) -> RunningItem | None:
    """A file change's request has no paths, and an MCP call's request has no item id."""
    if item.status != "inProgress":
        return None
    if item.type == "mcpToolCall":
        return RunningItem(item.id, digest(item.server, item.tool, item.arguments or {}))
    if item.type != "fileChange":
        return None
    try:
        changes = sorted(msgspec.convert(item.changes, list[_Change]), key=lambda one: one.path)
    except msgspec.ValidationError:
        return None
    if not changes or any(change.kind.type not in _OPS for change in changes):
        return None
    patched = tuple(map(_patch, changes))
    return RunningItem(item.id, digest(*changes), patches.files_of(patched), patched)


def outcome_of(item: Item) -> ItemOutcome | None:
    """None if the finished item does not show whether it was allowed."""
    if item.status == "declined":
        return ItemOutcome("deny")
    if item.status not in ("completed", "failed"):
        return None
    complaint = str(item.error.get("message")) if isinstance(item.error, dict) else ""
    if item.type == "mcpToolCall" and complaint.startswith(_MCP_REFUSALS):
        return ItemOutcome("deny")
    if item.type == "commandExecution" and item.status == "failed" and item.exit_code is None:
        return ItemOutcome("deny")  # It never started: Codex could not read the answer that it got.
    return ItemOutcome("allow", receipt_of(item.status == "completed", item.exit_code))


def receipt_of(succeeded: bool, exit_code: object) -> Receipt:
    code = exit_code if type(exit_code) is int and abs(exit_code) < 1 << 31 else None
    return Receipt("succeeded" if succeeded and not code else "failed", code)


def digest(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts, order="sorted")).hexdigest()


def _patch(change: _Change) -> FilePatch:
    op, destination = _OPS[change.kind.type], change.kind.move_path
    if op != "edit" and not destination:
        return patches.whole_file(change.path, op, change.diff)
    return FilePatch(change.path, op, change.diff.removesuffix("\n"), destination)

"""The action that each of OpenCode's tool calls and dialogs stands for."""

import posixpath
import re
from collections.abc import Callable
from typing import Any, NamedTuple

import msgspec

from actors.transport.port import NO_DETAILS, Details
from events.actions import (
    AccessFiles,
    Action,
    Fetch,
    FileAccess,
    FileOp,
    OtherAction,
    RunCommand,
    UseTool,
)
from pagr.agents import changes, inputs
from pagr.agents.opencode import patches
from pagr.agents.opencode.payloads import Call, Permission

# These only talk to the person, or to the model.
HARMLESS = frozenset({"question", "todowrite", "invalid", "plan_enter", "plan_exit"})

_OUTSIDE = "external_directory"
# The dialogs that each built-in tool opens for itself. Any other tool's has that tool's name.
_DIALOGS = {
    **{tool: (tool, _OUTSIDE) for tool in ("bash", "read", "glob", "grep", "lsp")},
    **dict.fromkeys(("edit", "write", "apply_patch"), ("edit", _OUTSIDE)),
    **dict.fromkeys(
        ("read_mcp_resource", "list_mcp_resources", "list_mcp_resource_templates"), ("read",)
    ),
}
_CARRY_CONTENTS = ("edit", "write", "apply_patch")
_TOO_LARGE = Details(diff=lambda: changes.TOO_LARGE)


class Described(NamedTuple):
    action: Action
    details: Details = NO_DETAILS
    workdir: str = ""
    is_certain: bool = True  # If not, only a person may allow it.
    covers: tuple[str, ...] = ()  # The same call's later dialogs, which an allow also answers.


def of_call(call: Call) -> Described:
    """A known tool whose input has an unknown shape counts as an unknown tool."""
    try:
        given = inputs.decode(call.arguments.encode(), dict[str, Any])
    except inputs.UnreadableInput:
        return Described(_unknown(call), is_certain=False)
    if known := _built_in(call.tool, given):
        return known._replace(covers=_dialogs_of(call))
    if call.tool in _DIALOGS and _OUTSIDE in _DIALOGS[call.tool]:
        return Described(_unknown(call), is_certain=False)
    return Described(
        _unknown(call), is_certain=len(_servers_of(call)) < 2, covers=_dialogs_of(call)
    )


def of_dialog(asked: Permission) -> Described:
    """It is put as the whole call, since "a folder outside" says little of what will happen."""
    call, metadata = asked.call, asked.metadata or {}
    if call is None or asked.permission not in _dialogs_of(call):
        return _alone(asked)._replace(is_certain=False)
    whole = of_call(call)
    match whole.action, metadata:
        case RunCommand(command), {"command": named} if named != command:
            return _alone(asked)._replace(is_certain=False)
        case AccessFiles((file,)), {"diff": str(diff)} if call.tool in ("edit", "write"):
            return _changed(file.path, file.op, diff)._replace(covers=whole.covers)
    return whole


def _dialogs_of(call: Call) -> tuple[str, ...]:
    return _DIALOGS.get(call.tool, (call.tool,))


def _unknown(call: Call) -> UseTool:
    """An MCP tool is `server_tool` to OpenCode, and `mcp__server__tool` to the person's rules."""
    server = max(_servers_of(call), key=len, default=None)
    name = call.tool if server is None else f"mcp__{server}__{call.tool[len(server) + 1 :]}"
    return UseTool(name, "" if call.tool in _CARRY_CONTENTS else call.arguments)


def _servers_of(call: Call) -> list[str]:
    spelled = (re.sub(r"[^a-zA-Z0-9_-]", "_", server) for server in call.servers)
    return [server for server in spelled if call.tool.startswith(f"{server}_")]


def _built_in(tool: str, given: dict[str, Any]) -> Described | None:
    match tool, given:
        case "bash", {"command": str(command)}:
            claim, workdir = given.get("description"), given.get("workdir") or ""
            details = Details(changes.claim_in(claim))
            return Described(RunCommand(command), details, str(workdir))
        case "read" | "lsp", {"filePath": str(path)}:
            return Described(AccessFiles((FileAccess(path, "read"),)))
        case "glob" | "grep", _ if isinstance(folder := given.get("path") or ".", str):
            # A pattern can lead out of the folder, or pick out a secret file.
            pattern = given.get("pattern" if tool == "glob" else "include")
            paths = [folder, *([posixpath.join(folder, pattern)] if type(pattern) is str else [])]
            return Described(AccessFiles(tuple(FileAccess(path, "read") for path in paths)))
        case "write", {"filePath": str(path), "content": str(new)}:
            file = FileAccess(path, "write", changes.count_lines(new))
            return _shown(file, len(new), lambda: changes.hunks("", new, changes.WHOLE_FILE))
        case "edit", {"filePath": str(path), "oldString": str(old), "newString": str(new)}:
            # It has no counts, since OpenCode also replaces a passage that is only similar.
            file, note = FileAccess(path, "edit"), "wherever it occurs"
            note = note if given.get("replaceAll") else ""
            return _shown(file, len(old) + len(new), lambda: changes.hunks(old, new, note))
        case "apply_patch", {"patchText": str(patch)} if files := patches.parse(patch):
            action = AccessFiles(tuple(file for file, _ in files))
            if len(patch) > changes.MOST_CHARACTERS:
                return Described(action, _TOO_LARGE)
            diff = "\n".join(changes.file_diff(file.path, [hunks]) for file, hunks in files)
            return Described(action, Details(diff=lambda: diff))
        case ("webfetch", {"url": str(target)}) | ("websearch", {"query": str(target)}):
            return Described(Fetch(target))
    return None


def _alone(asked: Permission) -> Described:
    """A dialog that is not a tool's own, or whose call Pagr did not see."""
    match asked.permission, asked.metadata:
        case "bash" | "external_directory", {"command": str(command)}:
            return Described(RunCommand(command))
        case "edit", {"filepath": str(path), "diff": str(diff)} if len(asked.patterns) == 1:
            return _changed(path, "edit", diff)
        case "edit" | "read", _ if asked.patterns:
            op: FileOp = "edit" if asked.permission == "edit" else "read"
            return Described(AccessFiles(tuple(FileAccess(path, op) for path in asked.patterns)))
        case "webfetch", {"url": str(url)}:
            return Described(Fetch(url))
        case "doom_loop", {"tool": str(tool)}:
            return Described(OtherAction(f"Go on after calling {tool} repeatedly with one input"))
    # Its metadata is whatever a tool chose, and may hold a file's contents.
    patterns = msgspec.json.encode({"patterns": asked.patterns}).decode()
    return Described(UseTool(asked.permission, patterns))


def _changed(path: str, op: FileOp, diff: str) -> Described:
    """From OpenCode's own diff, which it made from the file."""
    _, found, rest = diff.partition("\n@@")
    hunks = f"@@{rest}".rstrip("\n") if found else "@@"
    counts = (
        changes.count_hunks(hunks) if len(hunks) <= changes.MOST_CHARACTERS else changes.Counts()
    )
    return _shown(FileAccess(path, op, *counts), len(hunks), lambda: hunks)


def _shown(file: FileAccess, size: int, hunks: Callable[[], str]) -> Described:
    details = Details(diff=lambda: changes.file_diff(file.path, [hunks()]))
    return Described(
        AccessFiles((file,)), details if size <= changes.MOST_CHARACTERS else _TOO_LARGE
    )

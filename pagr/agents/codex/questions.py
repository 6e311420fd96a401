"""From an app-server request to the action that it asks about, and the two replies to it.

Pagr never sends a reply that grants more than one use, such as `acceptForSession`.
"""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, NamedTuple

import msgspec

from events.actions import AccessFiles, Action, Fetch, FileAccess, RunCommand, UseTool, WidenSandbox
from events.base import Decision, Value
from pagr.agents.codex import commands
from pagr.agents.codex.items import Subject, digest
from pagr.agents.codex.permissions import Permissions
from pagr.agents.codex.rpc import Message

Replies = Mapping[Decision, Mapping[str, object]]
Kind = Literal["command", "input", "patch", "tool", "permission"]

_DECISIONS: Replies = {"allow": {"decision": "accept"}, "deny": {"decision": "decline"}}
_ELICITATIONS: Replies = {
    "allow": {"action": "accept", "content": {}},
    "deny": {"action": "decline"},
}


class _Host(Value, frozen=True):
    host: str
    protocol: str


class _Params(Value, frozen=True):
    thread_id: str
    turn_id: str | None = None
    item_id: str | None = None
    approval_id: str | None = None
    started_at_ms: int | None = None
    environment_id: str | None = None
    cwd: str | None = None
    kind: str = "command"
    command: str | None = None
    additional_permissions: Any = None
    network_approval_context: _Host | None = None
    grant_root: str | None = None
    permissions: Permissions | None = None
    server_name: str = ""
    meta: dict[str, Any] | None = msgspec.field(default=None, name="_meta")


class Question(NamedTuple):
    request_id: str  # The same each time that Codex replays the request.
    turn_id: str | None
    kind: Kind
    item_id: str | None  # The item that will show whether it was allowed, if any will.
    action: Action
    cwd: str
    is_local: bool
    digest: str  # Of all that is asked, with what the action leaves out.
    replies: Replies


class _Meaning(NamedTuple):
    kind: Kind
    action: Action
    item_id: str | None = None
    replies: Replies = _DECISIONS
    contents: str = ""


def question_in(request: Message, subjects: Iterable[Subject]) -> Question | None:
    """None for a request that is not Pagr's to answer. Raises `UnreadableInput`."""
    if request.method not in _READERS:
        return None
    params = request.read(_Params)
    meaning = _READERS[request.method](params, subjects)
    if meaning is None:
        return None
    # One item can ask more than once. JSON-RPC ids start again with each server, and turns do not.
    occasion = (params.approval_id, params.started_at_ms) if params.item_id else request.id
    prefix = id_prefix(params.thread_id, params.item_id if meaning.item_id else None, meaning.kind)
    return Question(
        request_id=prefix + digest(params.turn_id, params.item_id, occasion)[:16],
        turn_id=params.turn_id,
        kind=meaning.kind,
        item_id=meaning.item_id,
        action=meaning.action,
        cwd=params.cwd or "",
        is_local=params.environment_id in (None, "local"),
        digest=digest(params, meaning.contents),
        replies=meaning.replies,
    )


def id_prefix(thread_id: str, item_id: str | None, kind: Kind) -> str:
    """Shared by an item's requests, so that its end can be matched to them after a restart."""
    return digest(thread_id, item_id, kind)[:16]


def _command(params: _Params, subjects: Iterable[Subject]) -> _Meaning | None:
    if params.kind == "writeStdin" and params.command:
        return _Meaning(
            "input", commands.typed_input(commands.input_of(params.command)), params.item_id
        )
    if params.kind != "command":
        return None
    if target := params.network_approval_context:
        return _Meaning("permission", Fetch(f"{target.protocol}://{target.host}"))
    if params.command is None:
        return None
    # Nothing says whether a plain command will leave the sandbox. Extra permissions say so.
    action = RunCommand(commands.script_of(params.command), bool(params.additional_permissions))
    is_part_of_item = params.approval_id is not None
    return _Meaning("command", action, None if is_part_of_item else params.item_id)


def _file_change(params: _Params, subjects: Iterable[Subject]) -> _Meaning | None:
    subject = next((one for one in subjects if one.item_id == params.item_id), None)
    if subject is None or not subject.files:
        return None  # Only the terminal can show what would change.
    action: Action = AccessFiles(subject.files)
    if params.grant_root:
        action = WidenSandbox(files=(FileAccess(params.grant_root, "write"), *subject.files))
    return _Meaning("patch", action, subject.item_id, contents=subject.digest)


def _permissions(params: _Params, subjects: Iterable[Subject]) -> _Meaning | None:
    if params.permissions is None:
        return None
    grant = {"permissions": msgspec.to_builtins(params.permissions), "scope": "turn"}
    replies: Replies = {"allow": grant, "deny": {"permissions": {}}}
    return _Meaning("permission", params.permissions.action(), replies=replies)


def _elicitation(params: _Params, subjects: Iterable[Subject]) -> _Meaning | None:
    meta = params.meta or {}
    tool, arguments = meta.get("tool_name"), meta.get("tool_params") or {}
    if meta.get("codex_approval_kind") != "mcp_tool_call" or not isinstance(tool, str):
        return None  # The MCP server's own question.
    action = UseTool(f"mcp__{params.server_name}__{tool}", msgspec.json.encode(arguments).decode())
    call = digest(params.server_name, tool, arguments)
    matches = [subject.item_id for subject in subjects if subject.digest == call]
    return _Meaning("tool", action, matches[0] if len(matches) == 1 else None, _ELICITATIONS)


_READERS = {
    "item/commandExecution/requestApproval": _command,
    "item/fileChange/requestApproval": _file_change,
    "item/permissions/requestApproval": _permissions,
    "mcpServer/elicitation/request": _elicitation,
}

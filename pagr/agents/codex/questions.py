"""From an app-server request to the action that it asks about, and the replies to it.

Pagr never sends a reply that grants more than one use, such as `acceptForSession`.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any, Literal, NamedTuple

import msgspec

from actors.transport.port import NO_DETAILS, Answer, Details
from events.actions import AccessFiles, Action, Fetch, FileAccess, RunCommand, UseTool, WidenSandbox
from events.base import Decision, Value
from events.inquiries import Questions
from pagr.agents.codex import commands, patches, user_input
from pagr.agents.codex.items import RunningItem, digest
from pagr.agents.codex.permissions import Permissions
from pagr.agents.codex.rpc import RpcMessage
from pagr.agents.codex.user_input import UserInput

Replies = Mapping[Decision, Mapping[str, object]]
Kind = Literal["command", "input", "patch", "tool", "permission", "question"]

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


class _Claim(Value, frozen=True):
    reason: Any = None


class CodexRequest(NamedTuple):
    request_id: str  # The same each time that Codex replays the request.
    turn_id: str | None
    kind: Kind
    item_id: str | None  # The item that will show whether it was allowed, if any will.
    action: Action | Questions
    cwd: str
    is_local: bool
    digest: str  # Of all that is asked, with what the action leaves out.
    replies: Replies | UserInput
    details: Details = NO_DETAILS


class _Meaning(NamedTuple):
    kind: Kind
    action: Action | Questions
    item_id: str | None = None
    replies: Replies | UserInput = _DECISIONS
    contents: str = ""
    diff: Callable[[], str] | None = None


def question_in(request: RpcMessage, subjects: Iterable[RunningItem]) -> CodexRequest | None:
    """None for a request that is not Pagr's to answer. Raises `UnreadableInput`."""
    if request.method not in (*_READERS, user_input.METHOD):
        return None
    params = request.read(_Params)
    reader = _READERS.get(request.method)
    meaning = reader(params, subjects) if reader else _questions(request.read(UserInput))
    if meaning is None:
        return None
    reason = request.read(_Claim).reason
    # One item can ask more than once. JSON-RPC ids start again with each server, and turns do not.
    occasion = (params.approval_id, params.started_at_ms) if params.item_id else request.id
    prefix = id_prefix(params.thread_id, params.item_id if meaning.item_id else None, meaning.kind)
    return CodexRequest(
        request_id=prefix + digest(params.turn_id, params.item_id, occasion)[:16],
        turn_id=params.turn_id,
        kind=meaning.kind,
        item_id=meaning.item_id,
        action=meaning.action,
        cwd=params.cwd or "",
        is_local=params.environment_id in (None, "local"),
        digest=digest(params, meaning.contents),
        replies=meaning.replies,
        details=Details(reason if isinstance(reason, str) else "", meaning.diff),
    )


def reply_to(answer: Answer, replies: Replies | UserInput) -> Mapping[str, object]:
    return replies.reply_to(answer) if isinstance(replies, UserInput) else replies[answer.decision]


def id_prefix(thread_id: str, item_id: str | None, kind: Kind) -> str:
    """Shared by an item's requests, so that its end can be matched to them after a restart."""
    return digest(thread_id, item_id, kind)[:16]


def _questions(asked: UserInput) -> _Meaning | None:
    ids = {one.id for one in asked.questions}
    if not ids or len(ids) < len(asked.questions):  # A reply has one answer for each id.
        return None
    return _Meaning("question", asked.inquiry(), replies=asked, contents=digest(asked))


def _command(params: _Params, subjects: Iterable[RunningItem]) -> _Meaning | None:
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


def _file_change(params: _Params, subjects: Iterable[RunningItem]) -> _Meaning | None:
    subject = next((one for one in subjects if one.item_id == params.item_id), None)
    if subject is None or not subject.files:
        return None  # Only the terminal can show what would change.
    action: Action = AccessFiles(subject.files)
    if params.grant_root:
        action = WidenSandbox(files=(FileAccess(params.grant_root, "write"), *subject.files))
    diff = partial(patches.diff_of, subject.patches)
    return _Meaning("patch", action, subject.item_id, contents=subject.digest, diff=diff)


def _permissions(params: _Params, subjects: Iterable[RunningItem]) -> _Meaning | None:
    if params.permissions is None:
        return None
    grant = {"permissions": msgspec.to_builtins(params.permissions), "scope": "turn"}
    replies: Replies = {"allow": grant, "deny": {"permissions": {}}}
    return _Meaning("permission", params.permissions.action(), replies=replies)


def _elicitation(params: _Params, subjects: Iterable[RunningItem]) -> _Meaning | None:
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

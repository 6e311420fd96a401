"""Claude Code's hook input, and the action that each of its tools stands for."""

from typing import Any

import msgspec
from msgspec import Struct, field

from events.actions import AccessFiles, Action, Fetch, FileAccess, FileOp, RunCommand, UseTool

# These put a question to the person. A bare allow does not answer it.
QUESTIONS = frozenset({"AskUserQuestion", "ExitPlanMode"})

_FILE_TOOLS: dict[str, tuple[str, FileOp]] = {
    "Read": ("file_path", "read"),
    "Write": ("file_path", "write"),
    "Edit": ("file_path", "edit"),
    "MultiEdit": ("file_path", "edit"),
    "NotebookEdit": ("notebook_path", "edit"),
}
_FETCH_TOOLS = {"WebFetch": "url", "WebSearch": "query"}


class ToolCall(Struct):
    tool_name: str = ""
    tool_input: dict[str, Any] = field(default_factory=dict)
    tool_use_id: str | None = None


class HookInput(ToolCall, kw_only=True):
    hook_event_name: str
    session_id: str
    cwd: str = ""
    agent_id: str | None = None
    permission_mode: str | None = None
    tool_calls: list[ToolCall] = field(default_factory=list)


def action_for(call: ToolCall) -> Action:
    """A known tool whose input has an unknown shape counts as an unknown tool."""
    name, arguments = call.tool_name, call.tool_input
    if name == "Bash" and isinstance(command := arguments.get("command"), str):
        return RunCommand(command, bool(arguments.get("dangerouslyDisableSandbox")))
    if name in _FILE_TOOLS:
        key, op = _FILE_TOOLS[name]
        path = arguments.get(key)
        # Its other arguments are file contents.
        return AccessFiles((FileAccess(path, op),)) if isinstance(path, str) else UseTool(name)
    if name in _FETCH_TOOLS and isinstance(target := arguments.get(_FETCH_TOOLS[name]), str):
        return Fetch(target)
    return UseTool(name, msgspec.json.encode(arguments).decode())

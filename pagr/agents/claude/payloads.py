"""Claude Code's hook input, and the action that each of its tools stands for."""

import posixpath
import re
from typing import Any

import msgspec
from msgspec import Struct, field

from events.actions import AccessFiles, Action, Fetch, FileAccess, FileOp, RunCommand, UseTool
from events.base import Receipt

# These put a question to the person. A bare allow does not answer it.
QUESTIONS = frozenset({"AskUserQuestion", "ExitPlanMode"})

_FILE_TOOLS: dict[str, tuple[str, FileOp]] = {
    "Read": ("file_path", "read"),
    "Write": ("file_path", "write"),
    "Edit": ("file_path", "edit"),
    "MultiEdit": ("file_path", "edit"),
    "NotebookEdit": ("notebook_path", "edit"),
}
_SEARCH_TOOLS = ("Glob", "Grep")
_SHELL_TOOLS = ("Bash", "Monitor")
_FETCH_TOOLS = {"WebFetch": "url", "WebSearch": "query"}
_EXIT_CODE = re.compile(r"Exit code (\d{1,3})\b")


class ToolCall(Struct):
    tool_name: str = ""
    tool_input: dict[str, Any] = field(default_factory=dict)
    tool_use_id: str | None = None


class ClaudeInput(ToolCall, kw_only=True):
    hook_event_name: str
    session_id: str
    cwd: str = ""
    agent_id: str | None = None
    permission_mode: str | None = None
    transcript_path: str | None = None
    prompt_id: Any = None
    reason: Any = None
    tool_response: Any = None
    last_assistant_message: Any = None
    error: Any = None
    is_interrupt: Any = None
    tool_calls: list[ToolCall] = field(default_factory=list)


def action_for(call: ToolCall) -> Action:
    """A known tool whose input has an unknown shape counts as an unknown tool."""
    name, arguments = call.tool_name, call.tool_input
    if name in _SHELL_TOOLS and isinstance(command := arguments.get("command"), str):
        return RunCommand(command, bool(arguments.get("dangerouslyDisableSandbox")))
    if name in _FILE_TOOLS:
        key, op = _FILE_TOOLS[name]
        path = arguments.get(key)
        # Its other arguments are file contents.
        return AccessFiles((FileAccess(path, op),)) if isinstance(path, str) else UseTool(name)
    if name in _SEARCH_TOOLS and isinstance(folder := arguments.get("path") or ".", str):
        # A pattern can lead out of the folder, or pick out a secret file.
        pattern = arguments.get("pattern" if name == "Glob" else "glob")
        paths = [folder, posixpath.join(folder, pattern)] if isinstance(pattern, str) else [folder]
        return AccessFiles(tuple(FileAccess(path, "read") for path in paths))
    if name in _FETCH_TOOLS and isinstance(target := arguments.get(_FETCH_TOOLS[name]), str):
        return Fetch(target)
    return UseTool(name, msgspec.json.encode(arguments).decode())


def receipt_for(ended: ClaudeInput) -> Receipt:
    """From a PostToolUse or a PostToolUseFailure."""
    response = ended.tool_response if isinstance(ended.tool_response, dict) else {}
    if ended.is_interrupt or response.get("interrupted"):
        return Receipt("interrupted")
    if ended.hook_event_name == "PostToolUseFailure":
        code = _EXIT_CODE.match(str(ended.error))
        return Receipt("failed", int(code[1]) if code else None)
    in_background = response.get("backgroundTaskId") or ended.tool_name == "Monitor"
    return Receipt("started" if in_background else "succeeded")

"""What Copilot's hooks are given and may print, and the action that each tool stands for."""

import posixpath
import re
from typing import Any

import msgspec
from msgspec import Struct

from actors.transport.port import Answer
from events.actions import AccessFiles, Action, Fetch, FileAccess, RunCommand, UseTool
from events.base import Receipt
from pagr.agents import inputs

_SEARCH_PATTERNS = {"glob": "pattern", "grep": "glob", "rg": "glob"}
# The last line of a command's result. Copilot adds it after whatever the command printed.
_EXITED = re.compile(r"<shellId: [^<>]* completed with exit code (-?\d{1,9})>\Z")
_GOES_ON = re.compile(r"<command [^<>]*(?:in background|still running)[^<>]*>\Z")
_LAST_LINE_CHARACTERS = 1000


class _Result(Struct, rename="camel"):
    result_type: str = ""
    text_result_for_llm: str = ""


class CopilotInput(Struct, rename="camel"):
    session_id: str
    cwd: str = ""
    agent_id: str | None = None  # A subagent's, which most events also give as the session's.
    parent_agent_id: str | None = None
    tool_name: str = ""
    tool_input: Any = None  # In a permission request, which words the call in its own way.
    tool_args: Any = None  # Before and after a call, as the model gave them.
    tool_result: _Result | None = None
    notification_type: str = msgspec.field(default="", name="notification_type")


class _Borrowed(Struct):
    timestamp: str | int
    hook_name: str = msgspec.field(default="", name="hookName")
    session_id: str = ""
    transcript_path: str = ""


def is_from_copilot(payload: bytes) -> bool:
    """Copilot runs the hooks in a repository's `.claude/settings.json` too, most in Claude's words.

    Variables cannot tell the two apart, since either agent inherits them from the other. But Claude
    Code gives no time, and always names a transcript of its own.
    """
    if b'"timestamp"' not in payload:
        return False
    try:
        sent = inputs.decode(payload, _Borrowed)
    except inputs.UnreadableInput:
        return False
    has_no_other = not sent.transcript_path or sent.transcript_path.endswith("/events.jsonl")
    return bool(sent.hook_name or sent.session_id) and has_no_other


def action_for(tool: str, given: Any) -> Action:
    """Of a request that is no edit. A known tool in an unknown shape counts as an unknown tool."""
    match tool, given:
        case "bash", {"command": str(command)}:
            return RunCommand(command, bool(given.get("requestSandboxBypass")))
        case "web_fetch", {"url": str(url)}:
            return Fetch(url)
        case "edit", _:
            return UseTool(tool)  # Its arguments may be a file's contents.
    server, is_mcp, name = tool.partition("/")
    arguments = msgspec.json.encode(given).decode() if given is not None else ""
    return UseTool(f"mcp__{server}__{name}" if is_mcp else tool, arguments)


def read_by(tool: str, given: Any) -> AccessFiles | None:
    """What a call reads, if it is one of those that no permission request follows."""
    if not isinstance(given, dict) or tool not in ("view", *_SEARCH_PATTERNS):
        return None
    named = given.get("paths") or given.get("path") or "."
    paths = [one for one in (named if isinstance(named, list) else [named]) if isinstance(one, str)]
    # A pattern can lead out of the folder, or pick out a secret file.
    if isinstance(pattern := given.get(_SEARCH_PATTERNS.get(tool)), str):
        paths += [posixpath.join(folder, pattern) for folder in paths]
    return AccessFiles(tuple(FileAccess(path, "read") for path in paths)) if paths else None


def receipt_for(ended: CopilotInput) -> Receipt | None:
    """None if it does not say. To Copilot a command is a success whatever its exit code."""
    result = ended.tool_result
    if result is None or result.result_type != "success":
        return Receipt("failed")
    if ended.tool_name != "bash":
        return Receipt("succeeded")
    ending = result.text_result_for_llm[-_LAST_LINE_CHARACTERS:]
    if exited := _EXITED.search(ending):
        return Receipt("failed", code) if (code := int(exited[1])) else Receipt("succeeded")
    return Receipt("started") if _GOES_ON.search(ending) else None


def request_output(answer: Answer) -> bytes:
    reason = {"message": answer.message} if answer.message else {}
    return msgspec.json.encode({"behavior": answer.decision, **reason})


def read_output(answer: Answer) -> bytes:
    """An allow leaves the read to Copilot, which may have its own reason to ask."""
    refusal = {"permissionDecision": "deny", "permissionDecisionReason": answer.message}
    return b"" if answer.decision == "allow" else msgspec.json.encode(refusal)

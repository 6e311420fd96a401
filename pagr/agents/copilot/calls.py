"""Which request a finished tool call belongs to. No hook names a call, so it goes by the input."""

import posixpath
import re
from typing import Any

from pagr.agents import inputs
from pagr.agents.copilot.payloads import CopilotInput

_PATCHED = re.compile(r"^\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$", re.MULTILINE)


def call_keys(input_key: bytes, event: CopilotInput) -> list[str]:
    """The same before, in and after a request. A patch has a key and a request for each file."""
    given = event.tool_args if event.tool_input is None else event.tool_input
    subjects = _subjects(event.tool_name, given, event.cwd)
    return [inputs.input_hash(input_key, event.agent_id, subject) for subject in subjects]


def _subjects(tool: str, given: Any, cwd: str) -> list[object]:
    match tool, given:
        case ("bash", {"command": str(subject)}) | ("web_fetch", {"url": str(subject)}):
            return [(tool, subject)]
        case "edit" | "create", {"file_path": str(path)} | {"path": str(path)}:
            return [_file(cwd, path)]
        case "apply_patch", str(patch) | {"input": str(patch)}:
            return [_file(cwd, path.strip()) for path in _PATCHED.findall(patch)]
    return [(tool.replace("/", "-"), given)]  # A request has `server/tool` for `server-tool`.


def _file(cwd: str, path: str) -> object:
    return "file", posixpath.normpath(posixpath.join(cwd, path))

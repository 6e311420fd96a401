"""OpenCode as a started run. It works as an agent of Pagr's own, whose permissions come last."""

import json
import posixpath
from typing import Any

from actors.transport.port import Details
from events.actions import AccessFiles, FileAccess
from pagr.agents import changes
from pagr.agents.acp.agent import Launch
from pagr.agents.acp.calls import Described, ToolCall, describe
from pagr.agents.acp.run import AcpAgent
from pagr.agents.opencode import patches

_NAME = "pagr"
_PERMISSIONS = {  # The last that matches holds.
    "*": "ask",
    "read": {"*": "allow", "*.env": "ask", "*.env.*": "ask"},
    **dict.fromkeys(("glob", "grep", "list", "todowrite"), "allow"),
    # A subagent has permissions of its own, and the others ask where Pagr cannot hear.
    **dict.fromkeys(("task", "question", "plan_enter", "plan_exit"), "deny"),
}


def _launch(folder: str) -> Launch:
    config = {
        "default_agent": _NAME,
        "agent": {_NAME: {"mode": "primary", "permission": _PERMISSIONS}},
        "instructions": [posixpath.join(folder, "AGENTS.md")],
    }
    # OpenCode replaces `{env:…}` and `{file:…}` in this text, and a folder's name could hold one.
    text = json.dumps(config).replace("{env:", r"\u007benv:").replace("{file:", r"\u007bfile:")
    variables = {"OPENCODE_CONFIG_CONTENT": text, "OPENCODE_DISABLE_PROJECT_CONFIG": "1"}
    return Launch(("acp",), variables)


def _describe(call: ToolCall) -> Described:
    match call.given:
        case {"patchText": str(patch)} if call.kind == "edit" and (files := patches.parse(patch)):
            diff = "\n".join(changes.file_diff(file.path, [hunks]) for file, hunks in files)
            action = AccessFiles(tuple(file for file, _ in files))
            return Described(action, True, Details(diff=lambda: diff))
        case {"filepath": str(path), "diff": str(whole), **rest} if "files" not in rest:
            _, found, hunks = whole.partition("\n@@")
            hunks = f"@@{hunks}".rstrip("\n") if found else "@@"
            file = FileAccess(path, "edit", *changes.count_hunks(hunks))
            details = Details(diff=lambda: changes.file_diff(path, [hunks]))
            if call.kind == "edit":
                return Described(AccessFiles((file,)), True, details)
    return describe(call)


def _exit_code(output: Any) -> int | None:
    match output:
        case {"metadata": {"exit": int(code)}}:
            return code
    return None


AGENT = AcpAgent(
    title="OpenCode",
    launch=_launch,
    sign_in="Run `opencode auth login` on that machine.",
    options={"mode": _NAME},
    input_comes_late=True,
    describe=_describe,
    exit_code=_exit_code,
)

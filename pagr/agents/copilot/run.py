"""Copilot CLI as a started run."""

from typing import Any

from msgspec.structs import replace

from pagr.agents.acp.agent import Launch
from pagr.agents.acp.calls import Described, ToolCall, describe
from pagr.agents.acp.run import AcpAgent
from pagr.agents.copilot import edits

# These say how the command is split or waited for, and leave what it does alone.
_INERT = ("commands", "mode", "initial_wait", "shellId")


def _describe(call: ToolCall) -> Described:
    match call.kind, call.given:
        case "edit", {"fileName": str(path), "diff": str(diff)}:
            action, details = edits.described(path, diff)
            return Described(action, True, details)
        case "execute", given:
            call = replace(call, raw_input={k: v for k, v in given.items() if k not in _INERT})
    return describe(call)


def _exit_code(output: Any) -> int | None:
    match output:
        case {"contents": [*_, {"type": "shell_exit", "exitCode": int(code)}]}:
            return code
    return None


AGENT = AcpAgent(
    title="Copilot CLI",
    launch=lambda _: Launch(("--acp",), {"COPILOT_ALLOW_ALL": None}),
    sign_in="Run `copilot login` on that machine.",
    mode="https://agentclientprotocol.com/protocol/session-modes#agent",
    options={"allow_all": "off"},
    describe=_describe,
    exit_code=_exit_code,
)

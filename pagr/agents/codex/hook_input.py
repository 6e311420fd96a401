"""Codex's hook input, and the action that each of its tools stands for."""

from functools import partial
from typing import Any

import msgspec

from actors.transport.port import Details
from events.actions import AccessFiles, Action, RunCommand, UseTool
from pagr.agents.codex import commands, patches


class CodexInput(msgspec.Struct):
    hook_event_name: str
    session_id: str
    agent_id: str | None = None
    turn_id: str | None = None
    transcript_path: str | None = None
    cwd: str = ""
    tool_name: str = ""
    tool_input: Any = None
    tool_use_id: str | None = None
    last_assistant_message: Any = None
    tool_response: msgspec.Raw = msgspec.Raw(b"null")

    @property
    def thread_id(self) -> str:
        return self.agent_id or self.session_id

    def text(self, key: str) -> str | None:
        value = self.tool_input.get(key) if isinstance(self.tool_input, dict) else None
        return value if isinstance(value, str) else None

    def call(self) -> tuple[str, object]:
        """What a PermissionRequest and its PostToolUse have in common. They share no id."""
        command = self.text("command") if self.tool_name in ("Bash", "apply_patch") else None
        return self.tool_name, self.tool_input if command is None else command.strip()


def action_for(event: CodexInput) -> Action:
    """A known tool whose input has an unknown shape counts as an unknown tool."""
    name, command = event.tool_name, event.text("command")
    if name == "Bash" and command is not None:
        # The model can write this description too, so it may only raise the tier.
        wants_network = (event.text("description") or "").startswith("network-access ")
        return RunCommand(command, wants_network)
    if name == "apply_patch":
        files = patches.files_of(patches.parse(command or ""))
        return AccessFiles(files) if files else UseTool(name)  # The rest is file contents.
    if name == "write_stdin" and (text := event.text("chars")) is not None:
        return commands.typed_input(text)
    return UseTool(name, msgspec.json.encode(event.tool_input).decode())


def details_of(event: CodexInput) -> Details:
    """Another tool's `description` is one of its arguments, and says nothing of the call."""
    if event.tool_name == "Bash":
        return Details(event.text("description") or "")
    if event.tool_name == "apply_patch" and (patch := event.text("command")):
        return Details(event.text("description") or "", partial(_diff, patch))
    return Details()


def _diff(patch: str) -> str:
    return patches.diff_of(patches.parse(patch))

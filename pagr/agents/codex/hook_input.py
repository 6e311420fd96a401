"""Codex's hook input, and the action that each of its tools stands for."""

import re
from typing import Any

import msgspec

from events.actions import AccessFiles, Action, FileAccess, FileOp, RunCommand, UseTool
from pagr.agents.codex import commands

# Codex trims a line before it looks for a header.
_PATCH_HEADER = re.compile(r"\*\*\* (Add File|Update File|Delete File|Move to): (.+)", re.DOTALL)
_PATCH_OPS: dict[str, FileOp] = {
    "Add File": "write",
    "Update File": "edit",
    "Delete File": "delete",
    "Move to": "write",
}


class HookInput(msgspec.Struct):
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


def action_for(event: HookInput) -> Action:
    """A known tool whose input has an unknown shape counts as an unknown tool."""
    name, command = event.tool_name, event.text("command")
    if name == "Bash" and command is not None:
        # The model can write this description too, so it may only raise the tier.
        wants_network = (event.text("description") or "").startswith("network-access ")
        return RunCommand(command, wants_network)
    if name == "apply_patch":
        files = _patched_files(command or "")
        return AccessFiles(files) if files else UseTool(name)  # The rest is file contents.
    if name == "write_stdin" and (text := event.text("chars")) is not None:
        return commands.typed_input(text)
    return UseTool(name, msgspec.json.encode(event.tool_input).decode())


def _patched_files(patch: str) -> tuple[FileAccess, ...]:
    files: list[FileAccess] = []
    for line in patch.split("\n"):
        if header := _PATCH_HEADER.fullmatch(line.strip()):
            if header[1] == "Move to" and files and files[-1].op == "edit":
                files[-1] = FileAccess(files[-1].path, "delete")
            files.append(FileAccess(header[2], _PATCH_OPS[header[1]]))
    return tuple(files)

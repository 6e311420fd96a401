"""Whether a request also has a dialog, which depends on what is in front of Claude Code.

The terminal shows its own. Any program that drives Claude Code over stdio can show one too, under
any name, and the session's status then says "waiting". Under `claude -p` it never does.
"""

import os
from collections.abc import Mapping

from events.stored import Dialog
from pagr.agents.claude.payloads import QUESTIONS, ClaudeInput
from pagr.agents.claude.session_files import session_status

_TERMINAL = "cli"
_EDITORS = ("claude-vscode", "claude-desktop")


def status_path_in(env: Mapping[str, str]) -> str | None:
    pid = env.get("CLAUDE_PID", "")
    folder = env.get("CLAUDE_CONFIG_DIR") or os.path.join(env.get("HOME", ""), ".claude")
    return os.path.join(folder, "sessions", f"{pid}.json") if pid.isdecimal() else None


class FrontEnd:
    def __init__(self, env: Mapping[str, str], event: ClaudeInput) -> None:
        self._env = env
        self._event = event
        self._name = env.get("CLAUDE_CODE_ENTRYPOINT", "")
        # Only the terminal keeps a subagent's dialog back until the hook has ended.
        self._holds_dialog = self._name == _TERMINAL and bool(event.agent_id)

    def dialog(self) -> Dialog:
        if self._holds_dialog:
            return "held"
        if self._name == _TERMINAL or self._name in _EDITORS:
            return "open"
        if self._event.tool_name in QUESTIONS:  # Offered only where something can show them.
            return "open"
        path = self.status_path()
        return "open" if path and session_status(path) == "waiting" else "none"

    def could_answer_first(self) -> bool:
        """A session that showed no dialog may have had one that was already answered."""
        return not self._holds_dialog and bool(
            self._event.transcript_path or self.dialog() == "open"
        )

    def status_path(self) -> str | None:
        return None if self._holds_dialog else status_path_in(self._env)

    def transcript_path(self) -> str | None:
        path, agent = self._event.transcript_path, self._event.agent_id
        if path and agent:
            return f"{path.removesuffix('.jsonl')}/subagents/agent-{agent}.jsonl"
        return path

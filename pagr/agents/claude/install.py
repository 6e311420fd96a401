"""Pagr's hooks in Claude Code's user settings."""

from pagr.agents.installation import PERMISSION_TIMEOUT_SECONDS, Installation

CLAUDE = Installation(
    name="claude",
    title="Claude Code",
    folder_variable="CLAUDE_CONFIG_DIR",
    usual_folder="~/.claude",
    file_name="settings.json",
    timeouts={
        "PermissionRequest": PERMISSION_TIMEOUT_SECONDS,
        # These show that a request was answered in the terminal, or is gone.
        "PreToolUse": 30,
        "PostToolUse": 30,
        "PostToolUseFailure": 30,
        "PostToolBatch": 30,
        "Stop": 30,
        "SubagentStop": 30,
        "SessionEnd": 30,
    },
)

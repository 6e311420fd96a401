"""Pagr's hooks in Claude Code's user settings."""

from pagr.agents.installation import PERMISSION_TIMEOUT_SECONDS, Installation

# These follow every tool call and decide nothing, so Claude Code need not wait for them.
IN_BACKGROUND = ("PostToolUse", "PostToolUseFailure", "PostToolBatch")

CLAUDE = Installation(
    name="claude",
    title="Claude Code",
    folder_variable="CLAUDE_CONFIG_DIR",
    usual_folder="~/.claude",
    file_name="settings.json",
    timeouts={
        "PermissionRequest": PERMISSION_TIMEOUT_SECONDS,
        "PreToolUse": 30,  # The guard.
        # These show that a request was answered in the terminal, or is gone.
        **dict.fromkeys((*IN_BACKGROUND, "Stop", "SubagentStop", "SessionEnd"), 30),
    },
    extra_fields={event: {"async": True} for event in IN_BACKGROUND},
)

"""Pagr's hooks in Claude Code's user settings."""

import os
import shutil
from pathlib import Path

from pagr.agents.hook_settings import HookSettings, Json, hook_entry
from pagr.home import Home

_TIMEOUT_SECONDS = {
    "PermissionRequest": 86400,  # Far beyond any deadline: a hook that times out denies nothing.
    # These show that a request was answered in the terminal, or is gone.
    "PreToolUse": 30,
    "PostToolUse": 30,
    "PostToolUseFailure": 30,
    "PostToolBatch": 30,
    "Stop": 30,
    "SubagentStop": 30,
    "SessionEnd": 30,
}


def settings_path() -> Path:
    folder = os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude"
    return Path(os.path.expanduser(folder)).absolute() / "settings.json"


def is_present() -> bool:
    return shutil.which("claude") is not None or os.path.isdir(settings_path().parent)


def is_installed(home: Home) -> bool:
    """Whether `install` would have nothing to do."""
    return HookSettings(settings_path()).holds_exactly(_entries(home))


def install(home: Home) -> bool:
    """True if the file changed."""
    return HookSettings(settings_path()).set_entries(_entries(home))


def uninstall() -> bool:
    """True if the file changed."""
    return HookSettings(settings_path()).set_entries({})


def _entries(home: Home) -> dict[str, Json]:
    return {
        event: hook_entry(home, "claude", timeout) for event, timeout in _TIMEOUT_SECONDS.items()
    }

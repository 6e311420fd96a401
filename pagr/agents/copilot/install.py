"""Pagr's file among Copilot's hooks."""

import json

from pagr.agents.hook_settings import Json
from pagr.agents.installation import PERMISSION_TIMEOUT_SECONDS
from pagr.agents.own_file import OwnFileInstallation
from pagr.hook.pagr_hook import ASKS_VARIABLE

EVENT_VARIABLE = "PAGR_HOOK_EVENT"  # Most of Copilot's inputs do not name their event.

_REQUEST = "permissionRequest"
_ASKING = (_REQUEST, "preToolUse")  # Only the second fires for a read.
_TELLING = (
    "postToolUse",
    "postToolUseFailure",
    "notification",
    "userPromptSubmitted",
    "agentStop",
    "sessionEnd",
)
# Copilot takes a failure for a refusal, and the hook fails once Pagr is moved or deleted.
_NEVER_FAILS = " || true"


def _render(entries: dict[str, Json]) -> str:
    hooks = {event: [_entry(event, entry)] for event, entry in entries.items()}
    return json.dumps({"version": 1, "hooks": hooks}, indent=2) + "\n"


def _entry(event: str, entry: Json) -> Json:
    variables = f"{EVENT_VARIABLE}={event} {ASKS_VARIABLE}={int(event in _ASKING)}"
    command = f"{variables} {entry['command']}{_NEVER_FAILS}"
    return {"type": "command", "bash": command, "timeoutSec": entry["timeout"]}


def _find_command(text: str) -> str | None:
    """Without the ending, which would hide from `pagr doctor` why it fails."""
    try:
        return str(json.loads(text)["hooks"][_REQUEST][0]["bash"]).removesuffix(_NEVER_FAILS)
    except (ValueError, LookupError, TypeError, RecursionError):
        return None


COPILOT = OwnFileInstallation(
    name="copilot",
    title="Copilot CLI",
    folder_variable="COPILOT_HOME",
    usual_folder="~/.copilot",
    file_name="hooks/pagr.json",
    timeouts=dict.fromkeys(_ASKING, PERMISSION_TIMEOUT_SECONDS) | dict.fromkeys(_TELLING, 30),
    asking_event=_REQUEST,
    variables=(EVENT_VARIABLE, "COPILOT_PROJECT_DIR", "COPILOT_HOME", "COPILOT_LOADER_PID"),
    after_install="Copilot CLI loads hooks as it starts, so restart any that is open.",
    render=_render,
    find_command=_find_command,
)

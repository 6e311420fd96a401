"""Where OpenCode loads Pagr's plugin from, and what the plugin's file holds."""

import json
import re
from importlib import resources

from pagr.agents.hook_settings import Json
from pagr.agents.installation import PERMISSION_TIMEOUT_SECONDS
from pagr.agents.own_file import OwnFileInstallation

_EVENT = "PermissionRequest"
_COMMAND = re.compile(r'^const COMMAND = (".*")$', re.MULTILINE)


def _render(entries: dict[str, Json]) -> str:
    source = resources.files(__package__).joinpath("plugin.js").read_text("utf-8")
    line = f"const COMMAND = {json.dumps(entries[_EVENT]['command'])}"
    return _COMMAND.sub(lambda _: line, source, count=1)


def _find_command(text: str) -> str | None:
    found = _COMMAND.search(text)
    try:
        return str(json.loads(found[1])) if found else None
    except ValueError:
        return None


# OPENCODE_CONFIG_DIR only adds a folder. This one is loaded whatever that says.
OPENCODE = OwnFileInstallation(
    name="opencode",
    title="OpenCode",
    folder_variable="XDG_CONFIG_HOME",
    usual_folder="~/.config",
    subfolder="opencode",
    file_name="plugins/pagr.js",
    timeouts={_EVENT: PERMISSION_TIMEOUT_SECONDS},
    after_install="OpenCode loads plugins as it starts, so restart any OpenCode that is open.",
    render=_render,
    find_command=_find_command,
)

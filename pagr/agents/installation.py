"""What Pagr needs to know about an agent in order to hook into it."""

import os
import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from pagr.agents.hook_settings import HookSettings, Json, hook_entry
from pagr.state.home import Home

# Far beyond any deadline, because a hook that times out denies nothing.
PERMISSION_TIMEOUT_SECONDS = 86400


@dataclass(frozen=True, kw_only=True)
class Installation:
    name: str  # The agent's program, and its name on Pagr's command line and in the hook's call.
    title: str
    folder_variable: str
    usual_folder: str
    subfolder: str = ""  # The agent's own, where those two name a folder that programs share.
    file_name: str
    timeouts: Mapping[str, int]  # For each event that Pagr listens to.
    asking_event: str = "PermissionRequest"
    variables: tuple[str, ...] = ()  # For the hook to forward, besides its usual ones.
    extra_fields: Mapping[str, Json] = field(default_factory=dict)
    trusts_by_position: bool = False  # Then moving someone else's hook switches it off.
    after_install: str | None = None  # What is left for the person to do.

    def folder(self) -> Path:
        chosen = os.environ.get(self.folder_variable) or self.usual_folder
        return Path(os.path.expanduser(chosen), self.subfolder).absolute()

    def settings_path(self) -> Path:
        return self.folder() / self.file_name

    def settings(self) -> HookSettings:
        return HookSettings(self.settings_path(), keep_positions=self.trusts_by_position)

    def backup_path(self) -> Path:
        return self.settings().backup

    def installed_command(self) -> str | None:
        """What the agent would now run, in a shell, to ask Pagr."""
        entries = self.settings().our_entries(self.asking_event)
        return str(entries[0]["command"]) if entries else None

    def is_present(self) -> bool:
        return shutil.which(self.name) is not None or os.path.isdir(self.folder())

    def entries(self, home: Home) -> dict[str, Json]:
        return {
            event: hook_entry(home, self.name, timeout, self.variables)
            | self.extra_fields.get(event, {})
            for event, timeout in self.timeouts.items()
        }

    def is_installed(self, home: Home) -> bool:
        """Whether `install` would have nothing to do."""
        return self.settings().holds_exactly(self.entries(home))

    def install(self, home: Home) -> bool:
        """True if the file changed."""
        return self.settings().set_entries(self.entries(home))

    def uninstall(self) -> bool:
        """True if the file changed."""
        return self.settings().set_entries({})

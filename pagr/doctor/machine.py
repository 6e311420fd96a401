"""What several checks need to know, found out once."""

import os
from typing import Any

import msgspec

from actors.registry.catalog import Catalog, Entry
from events.errors import NotRunning, PagrError
from events.policy import Policy
from pagr import control, processes
from pagr.control import Service
from pagr.home import Home
from pagr.policy_file import PolicyFile
from pagr.project_file import ProjectFile
from pagr.role import Role


class Machine:
    """A part that cannot be had is None, and its own check reports why."""

    def __init__(self, home: Home) -> None:
        self.home = home
        try:
            self.role = Role.of(home)
        except PagrError:
            self.role = Role(remote_url=None, served=None, is_paired=True)
        self.silent: dict[Service, PagrError] = {}
        self.bridge = self._status("bridge")
        self.gateway = self._status("gateway")
        self.catalog: Catalog | None
        try:
            self.catalog = ProjectFile(home).load()
        except PagrError:
            self.catalog = None

    def roots(self) -> list[str]:
        """The registered folders that are still there."""
        entries = self.catalog.entries() if self.catalog else ()
        return [entry.root for entry in entries if is_in_place(entry)]

    def policy(self) -> Policy:
        """The one in force, or that the next start would enforce."""
        if self.bridge:
            return msgspec.convert(self.bridge["policy"], Policy)
        return PolicyFile(self.home).load()

    def _status(self, service: Service) -> dict[str, Any] | None:
        try:
            status: dict[str, Any] = control.call(self.home, service, "status")
        except PagrError as error:
            self.silent[service] = error
            if isinstance(error, NotRunning):
                hint = f"Start it with `{self.role.start_command}`."
                self.silent[service] = PagrError(error.message, hint)
            if isinstance(error, NotRunning) and (last := processes.last_error(self.home, service)):
                self.silent[service] = PagrError(f"{error.message} {last.message}", last.hint)
            return None
        return status


def is_in_place(entry: Entry) -> bool:
    return os.path.isdir(entry.root) and os.path.realpath(entry.root) == entry.root

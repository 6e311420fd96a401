"""What several checks need to know, found out once."""

import os
from typing import TypeVar

import msgspec

from actors.registry.catalog import Catalog, Registration
from events.errors import NotRunning, PagrError
from events.policy import Policy
from pagr.services import calls, processes
from pagr.state.home import Home
from pagr.state.policy_file import PolicyFile
from pagr.state.project_file import ProjectFile
from pagr.state.role import Role, Service

S = TypeVar("S")


class Machine:
    """A part that cannot be had is None, and its own check reports why."""

    def __init__(self, home: Home) -> None:
        self.home = home
        try:
            self.role = Role.of(home)
        except PagrError:
            self.role = Role(remote_url=None, served=None, is_paired=True)
        self.silent: dict[Service, PagrError] = {}
        self.bridge_status = self._status("bridge", calls.BRIDGE_STATUS)
        self.gateway_status = self._status("gateway", calls.GATEWAY_STATUS)
        # The same as JSON's values, under their released names.
        self.bridge, self.gateway = msgspec.to_builtins((self.bridge_status, self.gateway_status))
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
        return self.bridge_status.policy if self.bridge_status else PolicyFile(self.home).load()

    def _status(self, service: Service, call: calls.TypedCall[S]) -> S | None:
        try:
            return call(self.home)
        except PagrError as error:
            self.silent[service] = error
            if isinstance(error, NotRunning):
                start = self.role.start_command
                self.silent[service] = processes.why_silent(self.home, service, start)
            return None


def is_in_place(entry: Registration) -> bool:
    return os.path.isdir(entry.root) and os.path.realpath(entry.root) == entry.root

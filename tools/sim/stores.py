"""The bridge's small files, kept in memory. Each is replaced atomically, so none can be torn."""

import posixpath
from collections.abc import Mapping

from actors.registry.catalog import Catalog
from actors.registry.refused_roots import RefusedRoots
from actors.transport.uplink.pairing import Pairing
from events.facts import PathKind
from events.policy import Policy
from events.projects import Project
from tools.sim.stage import Life, Stage
from tools.sim.trace import DOOMED_PROJECT, FOLDERS, KEPT_PROJECT, NEIGHBOURS, PROJECT_AT

HOME, PAGR_HOME = "/home/someone", "/home/someone/.pagr"


class FakeFilesystem:
    """The projects' folders, with nothing in them."""

    def resolve(self, path: str) -> str:
        return posixpath.normpath(path)

    def kind(self, path: str) -> PathKind:
        return "folder" if path in PROJECT_AT else "missing"

    def entries(self, folder: str) -> tuple[str, ...]:
        return ()

    def read_text(self, path: str) -> None:
        return None


class Projects:
    def __init__(self, stage: Stage) -> None:
        self._stage = stage
        self._catalog = Catalog({}, RefusedRoots(HOME, PAGR_HOME))
        neighbours = NEIGHBOURS if "several projects" in stage.trace.areas else ()
        for name in (KEPT_PROJECT, DOOMED_PROJECT, *neighbours):
            record = {"projectId": stage.entropy.new_id("proj"), "displayName": name}
            stage.trace.project_names[record["projectId"]] = name
            self._catalog = self._catalog.with_record(record | {"path": FOLDERS[name]})

    def load(self) -> Catalog:
        return self._catalog

    def remove(self, ref: str) -> Project:
        project = self._catalog.find(ref)
        self._catalog = self._catalog.without(project)
        self._stage.trace.removed[project.display_name] = self._stage.time.now()
        return project


class Policies:
    def __init__(self, policy: Policy) -> None:
        self.writer: Life | None = None
        self._policy = policy

    def load(self) -> Policy:
        return self._policy

    def save(self, policy: Policy) -> None:
        if self.writer and self.writer.alive:
            self._policy = policy


class Pairings:
    def __init__(self, pairing: Pairing) -> None:
        self._pairing = pairing

    def load(self) -> Pairing:
        return self._pairing

    def pin(self, server_keys: Mapping[str, str]) -> None:
        raise NotImplementedError("the simulated gateway keeps its key")

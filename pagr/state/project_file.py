"""`projects.json` on disk, which the command line and the bridge both read and write."""

import os
import secrets
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec

from actors.registry.admission import admit_aliases, admit_folder, admit_name
from actors.registry.catalog import REPAIR_HINT, Catalog
from actors.registry.refused_roots import RefusedRoots
from actors.registry.repository import repo_hint
from events.errors import Refused
from events.moments import to_iso
from events.projects import Project
from pagr.state.home import Home, user_home
from pagr.system.files import locked, read_json, write_json
from pagr.system.filesystem import LocalFilesystem
from pagr.system.stamps import Stamp, settled_stamp


class ProjectFile:
    def __init__(self, home: Home, patience: float | None = None) -> None:
        """`patience` bounds how long an edit waits for another."""
        self._patience = patience
        self._home = home
        self._refused = RefusedRoots(user_home(), str(home.root))
        self._loaded = Catalog({}, self._refused)
        self._loaded_stamp: Stamp | None = None

    def load(self) -> Catalog:
        """The same object for as long as the contents stay the same."""
        stamp = settled_stamp(self._home.projects)
        if stamp is None or stamp != self._loaded_stamp:
            if (catalog := self._read()) != self._loaded:
                self._loaded = catalog
            self._loaded_stamp = stamp
        return self._loaded

    def add(
        self,
        path: str,
        name: str | None = None,
        aliases: Sequence[str] = (),
        allow_non_git: bool = False,
    ) -> Project:
        if not path:
            raise Refused("The path is empty.", "Pass a folder, or `.` for the current one.")
        absolute = str(Path(os.path.expanduser(path)).absolute())
        fs = LocalFilesystem()
        with self._editing() as catalog:
            root = admit_folder(absolute, catalog, fs, allow_non_git)
            project = Project(
                f"proj_{secrets.token_hex(16)}",
                admit_name(name, root),
                admit_aliases(aliases),
                repo_hint(root, fs),
            )
            self._write(catalog.with_record(_record(project, root, allow_non_git)))
        return project

    def remove(self, ref: str) -> Project:
        with self._editing() as catalog:
            project = catalog.find(ref)
            self._write(catalog.without(project))
        return project

    @contextmanager
    def _editing(self) -> Iterator[Catalog]:
        self._home.create()
        with locked(self._home.lock("projects"), self._patience):
            yield self._read()

    def _read(self) -> Catalog:
        document = read_json(self._home.projects, dict[str, Any], REPAIR_HINT)
        return Catalog(document or {}, self._refused, str(self._home.projects))

    def _write(self, catalog: Catalog) -> None:
        write_json(self._home.projects, catalog.document())


def _record(project: Project, root: str, allow_non_git: bool) -> dict[str, Any]:
    record = {
        "projectId": project.project_id,
        "path": root,
        "displayName": project.display_name,
        "aliases": list(project.aliases),
        "allowNonGit": allow_non_git,
        "addedAt": to_iso(time.time_ns() // 1_000_000),
    }
    if project.repo_hint:
        record["repoHint"] = msgspec.to_builtins(project.repo_hint)
    return record

"""The registry, and the folders that agents have asked from."""

import os
import shlex

from actors.registry.catalog import Catalog
from actors.registry.repository import enclosing_repository
from pagr.audit.describe import counted
from pagr.services.diagnosis import Diagnoses, ok, problem, warning
from pagr.services.machine import Machine, is_in_place
from pagr.state.home import Home
from pagr.state.project_file import ProjectFile
from pagr.system.filesystem import LocalFilesystem


def registry(machine: Machine) -> Diagnoses:
    return registry_findings(machine.home)


def registry_findings(home: Home) -> Diagnoses:
    entries = ProjectFile(home).load().entries()
    if not entries:
        message = "No project is registered, so every request is left to the terminal."
        yield problem(message, "Run `pagr project add` in a repository.")
    elif in_place := sum(map(is_in_place, entries)):
        yield ok(f"Pagr looks after {counted(in_place, 'project')}.")
    for entry in entries:
        if not is_in_place(entry):
            how = "now leads through a symlink" if os.path.isdir(entry.root) else "is gone"
            yield problem(
                f"The folder of {entry.project.display_name}, {entry.root}, {how}.",
                f"Run `pagr project remove {entry.project.project_id}`,"
                " and `pagr project add` in its new place if it has one.",
            )


def unregistered(machine: Machine) -> Diagnoses:
    if machine.bridge_status is None or machine.catalog is None:
        return
    for folder, count in machine.bridge_status.unregistered.items():
        if machine.catalog.locate(folder, LocalFilesystem()) is None:  # It may be registered now.
            yield warning(
                f"Pagr left {counted(count, 'request')} from {folder} to the terminal,"
                " because that folder is in no project.",
                _how_to_register(folder, machine.catalog),
            )


def _how_to_register(folder: str, catalog: Catalog) -> str:
    filesystem = LocalFilesystem()
    repository = enclosing_repository(folder, filesystem)
    if catalog.refused.objection(repository or folder, filesystem):
        return "That folder cannot be a project. Start the agent inside one."
    arguments = [repository] if repository else ["--allow-non-git", folder]
    return f"Run `pagr project add {shlex.join(arguments)}`."

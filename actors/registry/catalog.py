"""The contents of `projects.json`, and the project that a name or a folder stands for."""

import posixpath
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import msgspec

from actors.registry import repository
from actors.registry.refused_roots import RefusedRoots
from events.actions import OtherRoot
from events.containment import deepest_root, folded, is_under, respelled
from events.errors import PagrError, Refused
from events.facts import Filesystem
from events.projects import Project
from events.roots import MAIN_CHECKOUT, named_marker

REPAIR_HINT = "Correct the file, or move it aside and run `pagr project add` for each project."

_NAMES_BY_PRECEDENCE: tuple[Callable[[Project], Iterable[str]], ...] = (
    lambda project: [project.project_id],
    lambda project: [project.display_name],
    lambda project: project.aliases,
)


@dataclass(frozen=True)
class Location:
    project: Project
    root: str
    branch: str | None
    default_branch: str | None


@dataclass(frozen=True)
class Registration:
    project: Project
    root: str


class Catalog:
    """Immutable. It keeps what it does not understand, so that a rewrite loses nothing."""

    def __init__(
        self, document: object, refused: RefusedRoots, source: str = "projects.json"
    ) -> None:
        """`document` is the decoded file, and `source` names that file in errors."""
        self.refused = refused
        self._source = source
        if not isinstance(document, dict):
            raise self._corrupt("it is not a JSON object")
        try:
            self._encoded = msgspec.json.encode(document)
        except (UnicodeError, RecursionError) as error:
            raise self._corrupt(str(error)) from error
        self._entries = tuple(
            self._read_record(key, record)
            for key, record in document.items()
            if isinstance(record, dict)
        )
        self._markers = {
            entry.root: named_marker("project", entry.project.display_name)
            for entry in self._entries
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Catalog) and self._encoded == other._encoded

    def document(self) -> dict[str, Any]:
        """A copy of the whole file."""
        return msgspec.json.decode(self._encoded, type=dict[str, Any])

    def records(self) -> list[dict[str, Any]]:
        return [record for record in self.document().values() if isinstance(record, dict)]

    def entries(self) -> tuple[Registration, ...]:
        return self._entries

    def projects(self) -> tuple[Project, ...]:
        return tuple(entry.project for entry in self._entries)

    def with_record(self, record: Mapping[str, Any]) -> "Catalog":
        document = self.document() | {record["projectId"]: dict(record)}
        return Catalog(document, self.refused, self._source)

    def without(self, project: Project) -> "Catalog":
        document = self.document()
        del document[project.project_id]
        return Catalog(document, self.refused, self._source)

    def find(self, ref: str) -> Project:
        """By id, then display name, then alias, ignoring case."""
        for names in _NAMES_BY_PRECEDENCE:
            found = [
                entry
                for entry in self._entries
                if ref.casefold() in map(str.casefold, names(entry.project))
            ]
            if len(found) == 1:
                return found[0].project
            if found:
                ids = ", ".join(f"{entry.project.project_id} ({entry.root})" for entry in found)
                raise Refused(f'{len(found)} projects are called "{ref}".', f"Use an id: {ids}.")
        raise Refused(f'No project is called "{ref}".', "See their names with `pagr project list`.")

    def registered_at(self, root: str, fs: Filesystem | None = None) -> Project | None:
        """Given `fs`, this also finds a root that is stored in another case than the disk's."""
        if fs:
            return self._around(root, fs).get(root)
        return next((entry.project for entry in self._entries if entry.root == root), None)

    def locate(self, folder: str, fs: Filesystem) -> Location | None:
        """The project of an agent started in `folder`.

        Stored roots are never resolved again, so one that became a symlink holds no real path.
        """
        around = self._around(fs.resolve(folder), fs)
        root = deepest_root(folder, around, fs)
        for checkout in repository.enclosing_repositories(folder, fs):
            if root and is_under(root, checkout):
                break
            if owner := self._project_with_worktree(checkout, fs):
                return _location(owner, checkout, fs)
        return _location(around[root], root, fs) if root else None

    def other_roots(self, root: str, fs: Filesystem) -> tuple[OtherRoot, ...]:
        """The folders besides its own that a request from `root` must not name to the gateway."""
        main, worktrees = repository.checkouts(root, fs)
        markers = {tree: named_marker("worktree", posixpath.basename(tree)) for tree in worktrees}
        markers |= self._markers
        if main:
            markers[main] = MAIN_CHECKOUT
        own = folded(root)
        return tuple(
            OtherRoot(path, marker)
            for path, marker in markers.items()
            if folded(path) != own or respelled(path, fs) != root
        )

    def _around(self, real: str, fs: Filesystem) -> dict[str, Project]:
        """The projects that may hold a real path, by their roots as the disk spells them."""
        path = folded(real)
        return {
            respelled(entry.root, fs): entry.project
            for entry in reversed(self._entries)  # Of two records of one folder, the first counts.
            if is_under(path, folded(entry.root))
        }

    def _project_with_worktree(self, checkout: str, fs: Filesystem) -> Project | None:
        owner = repository.worktree_owner(checkout, fs)
        if owner is None or self.refused.objection(checkout, fs):
            return None
        for entry in self._entries:
            root = respelled(entry.root, fs)
            if fs.resolve(root) == root and repository.git_folder(root, fs) == owner:
                return entry.project
        return None

    def _read_record(self, key: str, record: dict[str, Any]) -> Registration:
        try:
            project = msgspec.convert(record, Project)
        except msgspec.ValidationError as error:
            raise self._corrupt(f"in the record {key}: {error}") from error
        if project.project_id != key:
            raise self._corrupt(f"the record {key} has the id {project.project_id}")
        root = record.get("path")
        if not isinstance(root, str) or not posixpath.isabs(root):
            raise self._corrupt(f"the record {key} has no absolute `path`")
        return Registration(project, posixpath.normpath(root))

    def _corrupt(self, cause: str) -> PagrError:
        return PagrError(f"{self._source} cannot be read: {cause}.", REPAIR_HINT)


def _location(project: Project, root: str, fs: Filesystem) -> Location:
    checkout = repository.enclosing_repository(root, fs) or root
    hints = (repository.repo_hint(checkout, fs), project.repo_hint)  # Today's, then the stored one.
    default = next((hint.default_branch for hint in hints if hint and hint.default_branch), None)
    return Location(project, root, repository.current_branch(checkout, fs), default)

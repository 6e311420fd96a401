"""What it means to read or change a path."""

import posixpath
from collections.abc import Iterator
from fnmatch import fnmatchcase
from typing import Literal

from actors.classifier.judging import common, sensitive
from actors.classifier.judging.findings import Rule
from actors.classifier.judging.secret_files import may_hold_a_login
from actors.classifier.shell.budget import PATH_STEPS, Budget
from actors.classifier.shell.patterns import Matched
from actors.classifier.shell.values import UNKNOWN, Folders
from events.actions import Place
from events.containment import folded, is_under, real_path
from events.facts import Facts
from events.patterns import lazily

# `list` sees names only. `create` is an ordinary edit. `sweep` changes a whole tree.
Access = Literal["list", "read", "create", "write", "delete", "sweep"]

_MAX_PATH_LENGTH = 4096
_STANDARD_STREAMS = frozenset(("/dev/null", "/dev/stdout", "/dev/stderr", "/dev/stdin"))
_DISK = lazily(r"/dev/(?:r?disk|[shv]d[a-z]|xvd|nvme|mmcblk|mapper/|md\d|loop)")
_BARE_GLOB = lazily(r"[*?.]*[*?][*?.]*|\.\[[!^]\.\]\*")
_CHANGES: dict[Access, Rule] = {
    "write": common.WRITE,
    "delete": common.DELETE,
    "sweep": common.DELETE,
}


class PathJudge:
    """Asks the filesystem each question once."""

    def __init__(self, place: Place, facts: Facts, budget: Budget) -> None:
        self._place = place
        self._facts = facts
        self._budget = budget
        self._resolved = {(place.root, "."): place.root}
        self._new_links: dict[str, str] = {}
        self._listed: dict[str, tuple[str, ...] | None] = {}

    def resolve(self, path: str, folder: str) -> str:
        real = self._resolved.get((folder, path))
        if real is None:
            self._budget.spend(PATH_STEPS + path.count("/") * 4)
            # As a plain string: a glob's match or a placed word cannot be encoded as evidence.
            real = self._resolved[folder, path] = real_path(str(path), folder, self._facts)
        return real

    def add_link(self, name: str, target: str, folder: str) -> None:
        link = self.resolve(name, folder)
        if self.is_folder(link):
            link = posixpath.join(link, posixpath.basename(target.rstrip("/")))
        self._new_links[folded(link)] = self.resolve(target, posixpath.dirname(link))

    def entries(self, folder: str) -> tuple[str, ...] | None:
        if folder not in self._listed:
            self._listed[folder] = self._facts.entries(str(folder))
        self._budget.spend(PATH_STEPS + len(self._listed[folder] or ()) // 2)
        return self._listed[folder]

    def is_folder(self, path: str) -> bool:
        return self._facts.kind(str(path)) == "folder"

    def is_inside(self, folder: str | None) -> bool:
        return folder is not None and is_under(self.resolve(".", folder), self._place.root)

    def leads_to_secret(self, path: str, folders: Folders) -> bool:
        return any(rule is common.SECRET_READ for rule, _ in self.judge(path, folders, "read"))

    def places_of(self, path: str, folders: Folders) -> Iterator[tuple[str, str]]:
        """As it is spelled and as it resolves, from each folder, as far as that is known."""
        path = self._place.home + path[1:] if path.startswith("~/") else path
        for folder in filter(None, ("/",) if path.startswith("/") else folders):
            spelled = posixpath.normpath(posixpath.join(folder, path[:_MAX_PATH_LENGTH]))
            is_known = UNKNOWN not in path and len(path) <= _MAX_PATH_LENGTH
            yield spelled, self.resolve(path, folder) if is_known else spelled

    def judge(self, path: str, folders: Folders, access: Access) -> Iterator[tuple[Rule, str]]:
        """Each rule that the access meets, with the path to name. None at all means Tier A."""
        if path in _STANDARD_STREAMS and access not in ("delete", "sweep"):
            return
        self._budget.spend(2)
        if len(path) > _MAX_PATH_LENGTH:
            path = path[:_MAX_PATH_LENGTH] + UNKNOWN
        if isinstance(path, Matched):
            yield from self._judge_glob(path, folders, access)
        if path == "~" or path.startswith("~/"):  # Many programs expand this themselves.
            path = self._place.home + path[1:]
        if access != "list" and sensitive.is_secret(path):
            yield _secret_rule(access), path
        for folder in ("/",) if path.startswith("/") else folders:
            if folder is None or UNKNOWN in path:
                yield from self._judge_unknown(path, folder, access)
            else:
                real = self.resolve(path, folder)
                yield from self._judge_known(path, real, access)
                if self._new_links:
                    yield from self._judge_through_new_links(path, real, access)
        if access in _CHANGES:
            yield _CHANGES[access], path

    def _judge_known(self, path: str, real: str, access: Access) -> Iterator[tuple[Rule, str]]:
        place = self._place
        inside = is_under(real, place.root)
        if inside and access == "list":
            return
        # Only the part below the root counts, so that a project may live anywhere.
        name = real[len(place.root) :] if inside else real
        is_ours = is_under(folded(real), folded(place.pagr_home))
        if access != "list" and (is_ours or sensitive.is_secret(name)):
            rule = _secret_rule(access) if access == "read" or not is_ours else common.CONTROL
            yield (
                rule,
                path if sensitive.is_secret(path) else real,
            )  # A symlink's name says nothing.
        if access in ("list", "read"):
            if not inside:
                if access == "read" and may_hold_a_login(folded(real.removeprefix(place.home))):
                    yield common.LOGIN_READ, real
                yield common.READ_OUTSIDE, real
            return
        is_broad = not inside or not name or folded(name).endswith("/.git")
        if (access == "sweep" and is_broad) or (access == "delete" and real == place.root):
            yield common.BROAD_DESTRUCTION, real
        if _DISK.match(real):
            yield common.DISK, real
        if place.rules_file and _holds(real, place.rules_file, access):
            yield common.CONTROL, place.rules_file
        given = path.removeprefix(place.root)
        if control := sensitive.control_rule(name, access):
            yield control, real
        elif control := sensitive.control_rule(given, access):
            yield control, path
        if not inside:
            yield common.WRITE_OUTSIDE, real

    def _judge_through_new_links(
        self, path: str, real: str, access: Access
    ) -> Iterator[tuple[Rule, str]]:
        self._budget.spend(len(self._new_links))
        name = folded(real)
        for link, target in self._new_links.items():
            removes_the_link = name == link and access in ("delete", "sweep") and path[-1:] != "/"
            if is_under(name, link) and not removes_the_link:
                below = real.split("/")[link.count("/") + 1 :]
                yield from self._judge_known(path, "/".join([target, *below]), access)

    def _judge_unknown(
        self, path: str, folder: str | None, access: Access
    ) -> Iterator[tuple[Rule, str]]:
        yield common.UNKNOWN_TARGET if access == "sweep" else common.UNKNOWN_EXPANSION, ""
        if access not in ("list", "read") and (rule := sensitive.control_rule(path, access)):
            yield rule, path
        known = posixpath.dirname(path.partition(UNKNOWN)[0])
        if folder is not None and not path.startswith(UNKNOWN):
            real = posixpath.join(self.resolve(known or ".", folder), "…")
            yield from self._judge_known(path, real, access)

    def _judge_glob(
        self, path: Matched, folders: Folders, access: Access
    ) -> Iterator[tuple[Rule, str]]:
        parent, name = posixpath.split(path.pattern.rstrip("/").removeprefix("**/"))
        name = folded(name)
        if access != "list" and name[:2] == ".e" and fnmatchcase(".env", name):
            yield _secret_rule(access), path.pattern
        if access in ("sweep", "delete") and _BARE_GLOB.fullmatch(name):
            for folder in folders:
                if folder and (not parent or self.resolve(parent, folder) == self._place.root):
                    yield common.BROAD_DESTRUCTION, path.pattern


def _secret_rule(access: Access) -> Rule:
    return common.SECRET_READ if access == "read" else common.SECRET_WRITE


def _holds(changed: str, file: str, access: Access) -> bool:
    """Making a folder above a file leaves the file as it is. Moving or deleting one does not."""
    changed, file = folded(changed), folded(file)
    return changed == file or (access != "create" and is_under(file, changed))

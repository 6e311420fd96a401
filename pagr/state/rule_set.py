"""A rules file together with the projects that it is for, as the command line needs it."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

from msgspec.structs import replace

from actors.classifier.standing.index import RuleIndex, Rules
from actors.registry import repository
from actors.registry.catalog import Catalog, Registration
from actors.registry.rule_scopes import with_scopes
from events.standing import StandingRule, WrittenRule
from pagr.state.home import user_home
from pagr.system.filesystem import LocalFilesystem


class Scope(NamedTuple):
    """A project, registered or not."""

    id: str  # As `rule_scopes.scope_of` gives it.
    name: str
    root: str | None
    is_registered: bool


class RuleSet:
    def __init__(self, written: Iterable[WrittenRule], catalog: Catalog) -> None:
        self.catalog = catalog
        self.rules: dict[str, StandingRule] = {}
        self.spellings = defaultdict[str, list[WrittenRule]](list)  # A file may say a rule twice.
        for rule, as_written in with_scopes(written, catalog, LocalFilesystem(), user_home()):
            self.rules[rule.id] = rule
            self.spellings[rule.id].append(as_written)
        self._registered = {entry.project.project_id: entry for entry in catalog.entries()}
        self._indexes: dict[str | None, RuleIndex] = {}

    def scope(self, scope_id: str) -> Scope:
        if entry := self._registered.get(scope_id):
            return _registered(entry)
        return Scope(scope_id, scope_id, scope_id if scope_id.startswith("/") else None, False)

    def scope_at(self, folder: str) -> Scope | None:
        """A worktree counts as its main checkout, which is what a person would register."""
        disk = LocalFilesystem()
        if location := self.catalog.locate(folder, disk):
            return self.scope(location.project.project_id)
        root = repository.enclosing_repository(folder, disk)
        if root is None or self.catalog.refused.objection(root, disk):
            return None
        return self.scope(repository.checkouts(root, disk)[0] or root)

    def holding(self, *scope_ids: str, plus: Iterable[StandingRule] = ()) -> Rules:
        """Those for everywhere, and for a project that goes by any of these."""
        indexes = (self._index(scope_id) for scope_id in dict.fromkeys((None, *scope_ids)))
        return Rules([*indexes, unscoped(plus)], "", None)

    def _index(self, scope_id: str | None) -> RuleIndex:
        if scope_id not in self._indexes:
            rules = (rule for rule in self.rules.values() if rule.project_id == scope_id)
            self._indexes[scope_id] = unscoped(rules)
        return self._indexes[scope_id]


def unscoped(rules: Iterable[StandingRule]) -> RuleIndex:
    """They keep their ids, and match in any project."""
    return RuleIndex(replace(rule, project_id=None) for rule in rules)


def _registered(entry: Registration) -> Scope:
    return Scope(entry.project.project_id, entry.project.display_name, entry.root, True)

"""From the rules in the person's file to the projects that they are for."""

import posixpath
from collections.abc import Iterable
from contextlib import suppress

from actors.registry.catalog import Catalog
from events.containment import is_under
from events.errors import Refused
from events.facts import Filesystem
from events.standing import RULES_FILE, StandingRule, WrittenRule, new_rule


def scope_of(project: str, catalog: Catalog, fs: Filesystem, home: str) -> str:
    """The project's id. For one that is not registered, its real folder or its name."""
    if project.startswith(("/", "~")):
        root = fs.resolve(home + project[1:] if project[0] == "~" else project)
        registered = catalog.registered_at(root, fs)
        return registered.project_id if registered else root
    with suppress(Refused):
        return catalog.find(project).project_id
    return project


def with_scopes(
    rules: Iterable[WrittenRule], catalog: Catalog, fs: Filesystem, home: str
) -> list[tuple[StandingRule, WrittenRule]]:
    scopes: dict[str | None, str | None] = {None: None}
    pairs = []
    for rule in rules:
        if rule.project is not None and rule.project not in scopes:
            scopes[rule.project] = scope_of(rule.project, catalog, fs, home)
        scope = scopes[rule.project]
        pairs.append((new_rule(rule.effect, rule.pattern, scope, reason=rule.reason), rule))
    return pairs


def as_written(root: str, home: str) -> str:
    """With `~`, so that the file also suits the person's other machines."""
    return posixpath.join("~", root[len(home) :].lstrip("/")) if is_under(root, home) else root


def linked_rules_file(pagr_home: str, fs: Filesystem) -> str | None:
    """Where the file really is, if the person keeps it elsewhere, as with their dotfiles."""
    usual = posixpath.join(pagr_home, RULES_FILE)
    real = fs.resolve(usual)
    return None if real == usual else real

"""Matching a rule to a tool, a host or a path, whatever the rule's effect."""

import re
from collections.abc import Iterator
from fnmatch import fnmatchcase

from actors.classifier.standing.index import Matcher, Rules
from events.actions import Place
from events.containment import folded, is_under
from events.patterns import lazily
from events.standing import Effect

# With a user, a backslash or an escape in it, two programs may disagree on an address's host.
_PLAIN_ADDRESS = lazily(r"(?i)https?://([a-z0-9.-]{1,253})(?::\d+)?(?:[/?#]\S*)?", re.ASCII)
_MAX_LABELS = 16


def plain_host(address: str) -> str | None:
    found = _PLAIN_ADDRESS.fullmatch(address)
    return found[1].lower().rstrip(".") if found else None


def for_host(rules: Rules, effect: Effect, host: str) -> Iterator[Matcher]:
    labels = host.split(".")[-_MAX_LABELS:]
    wildcards = ("*." + ".".join(labels[at:]) for at in range(1, len(labels)))
    return rules.find(effect, "host", host, *wildcards)


def for_tool(rules: Rules, effect: Effect, name: str) -> Iterator[Matcher]:
    """`mcp__github` stands for all of that server's tools."""
    for matcher in rules.find(effect, "tool", name, "*"):
        pattern = matcher.pattern.tool
        if fnmatchcase(name, pattern) or name.startswith(f"{pattern}__"):
            yield matcher


def for_path(rules: Rules, effect: Effect, path: str, place: Place) -> Iterator[Matcher]:
    """A glob counts from the project's root, unless it starts with `/` or `~`."""
    spell = str if effect == "allow" else folded
    below = {
        start: spell(path[len(folder) :].lstrip("/"))
        for start, folder in (("/", "/"), ("~", place.home), ("", place.root))
        if is_under(path, folder)
    }
    for matcher in rules.find(effect, "path"):
        glob = matcher.pattern.path
        name = below.get(glob[0] if glob[0] in "/~" else "")
        if name and matcher.path_glob:
            # Moving or deleting a folder changes all that is in it.
            holds_it = effect != "allow" and spell(glob).lstrip("~/").startswith(f"{name}/")
            if holds_it or matcher.path_glob.search(name):
                yield matcher

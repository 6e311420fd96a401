"""The person's rules, found by what a request starts with, so that their number costs nothing."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from events.containment import folded
from events.rule_patterns import read_pattern
from events.standing import Effect, StandingRule


class Matcher:
    def __init__(self, rule: StandingRule) -> None:
        self.rule = rule
        self.pattern = read_pattern(rule.pattern)

    @cached_property
    def path_glob(self) -> re.Pattern[str] | None:
        """As in `.gitignore`. Only an allow tells cases apart, as a Mac's disk does not."""
        from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

        glob = self.pattern.path.removeprefix("~").removeprefix("./")
        if glob.startswith(("!", "#")):
            glob = f"\\{glob}"
        try:
            return GitIgnoreSpecPattern(glob if self.rule.effect == "allow" else folded(glob)).regex
        except (ValueError, re.error):
            return None


class RuleIndex:
    def __init__(self, rules: Iterable[StandingRule] = ()) -> None:
        self._by_key = defaultdict[tuple[Effect, str, str], list[Matcher]](list)
        for rule in rules:
            try:
                matcher = Matcher(rule)
            except ValueError:  # The log has it with its secrets hidden.
                continue
            for sense, key in _keys(matcher):
                self._by_key[rule.effect, sense, key].append(matcher)

    def __bool__(self) -> bool:
        return bool(self._by_key)

    def find(self, effect: Effect, sense: str, key: str) -> list[Matcher]:
        return self._by_key.get((effect, sense, key), [])


class Rules:
    """Those that hold for one request."""

    def __init__(
        self, indexes: Iterable[RuleIndex], project_id: str, session_id: str | None
    ) -> None:
        self._indexes = [index for index in indexes if index]
        self._scope = project_id, session_id

    def __bool__(self) -> bool:
        return bool(self._indexes)

    def find(self, effect: Effect, sense: str, *keys: str) -> Iterator[Matcher]:
        for index in self._indexes:
            for key in keys or ("",):
                for matcher in index.find(effect, sense, key):
                    if matcher.rule.holds_for(*self._scope):
                        yield matcher


def program_key(word: str) -> str:
    return folded(posixpath.basename(word))


def _keys(matcher: Matcher) -> Iterator[tuple[str, str]]:
    pattern = matcher.pattern
    if pattern.words:
        yield "command", program_key(pattern.words[0])
    if pattern.tool:
        yield "tool", "*" if "*" in pattern.tool or pattern.tool.count("__") == 1 else pattern.tool
    if pattern.path:
        yield "path", ""
    if pattern.host:
        yield "host", pattern.host
    if pattern.preset:
        yield "preset", pattern.preset

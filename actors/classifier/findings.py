"""Rules, and the record of those that fired."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from events.base import Tier

Hint = Literal[
    "touches_outside_project",
    "network_access",
    "destructive",
    "git_push",
    "package_install",
    "secrets_touch",
    "production_hint",
]


@dataclass(frozen=True, eq=False)
class Rule:
    """`phrase` completes "This request …" and must fit in a text message."""

    id: str
    tier: Tier
    phrase: str
    hints: tuple[Hint, ...] = ()


class Finding(NamedTuple):
    rule: Rule
    part: str
    path: str = ""
    only_text: bool = False  # Found in text that the command holds but is not known to run.


class Findings:
    """The first firing of each rule, and whether the request has been seen to run it."""

    def __init__(self) -> None:
        self._first: dict[tuple[str, bool], Finding] = {}
        self.hints: set[Hint] = set()

    def add(self, rule: Rule, part: str = "", path: str = "", only_text: bool = False) -> None:
        self.hints.update(rule.hints)
        if (rule.id, only_text) not in self._first:
            self._first[rule.id, only_text] = Finding(rule, part, path, only_text)

    def strictest_first(self) -> list[Finding]:
        """Within a tier, what a command does comes before how it is written."""
        return sorted(
            self._first.values(),
            key=lambda found: (
                -ord(found.rule.tier),
                found.only_text,
                found.rule.id[:6] == "shell.",
            ),
        )

"""Rules, and the record of those that fired."""

from dataclasses import dataclass
from typing import Literal

from msgspec import Struct

from events.base import Tier
from events.edits import Span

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


class Finding(Struct, frozen=True):
    rule: Rule
    part: str
    path: str = ""
    only_text: bool = False  # Found in text that the command holds but is not known to run.
    where: tuple[Span, ...] = ()


class Findings:
    """The first firing of each rule, and whether the request has been seen to run it.

    `spans` has the place of every firing, by tier: the word that it is about, or else its command.
    """

    def __init__(self) -> None:
        self._first: dict[tuple[str, bool], Finding] = {}
        self.hints: set[Hint] = set()
        self.spans: dict[Tier, list[Span]] = {"A": [], "B": [], "C": []}

    def add(
        self,
        rule: Rule,
        part: str = "",
        path: str = "",
        only_text: bool = False,
        where: tuple[Span, ...] = (),
        word: tuple[Span, ...] = (),
    ) -> None:
        self.spans[rule.tier] += word or where
        if rule.hints:
            self.hints.update(rule.hints)
        if (rule.id, only_text) not in self._first:
            self._first[rule.id, only_text] = Finding(rule, part, path, only_text, where)

    def strictest_first(self) -> list[Finding]:
        """Within a tier, what a command does comes before how it is written."""
        if len(self._first) == 1:
            return [*self._first.values()]
        return sorted(
            self._first.values(),
            key=lambda found: (
                -ord(found.rule.tier),
                found.only_text,
                found.rule.id[:6] == "shell.",
            ),
        )

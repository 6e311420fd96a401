"""The person's rules file, which they edit, break and mend, and which the bridge adds to."""

import errno
from collections.abc import Iterable, Sequence

import trio

from events.errors import PagrError
from events.standing import WrittenRule
from tools.sim.stage import Life, Stage
from tools.sim.trace import DOOMED_PROJECT, FOLDERS, KEPT_PROJECT, PROJECT_AT, FileVersion, Rule

_POSSIBLE = (
    WrittenRule("allow", "make dev"),
    WrittenRule("allow", "uv run pytest", KEPT_PROJECT),
    WrittenRule("allow", "uv run pytest", FOLDERS[DOOMED_PROJECT]),
    WrittenRule("allow", "git push"),  # The agents only ever force it, which is Tier C.
    WrittenRule("ask", "uv run", DOOMED_PROJECT),
    WrittenRule("ask", "git status", KEPT_PROJECT),
    WrittenRule("deny", "make dev", KEPT_PROJECT, "It takes the port."),
    WrittenRule("deny", "git status", DOOMED_PROJECT),
)


class RuleFile:
    def __init__(self, stage: Stage) -> None:
        self.writer: Life | None = None
        self.rules: tuple[WrittenRule, ...] = ()
        self._stage = stage
        self._is_broken = False
        share = 0 if "older bridge" in stage.trace.areas else stage.chance.choice((0, 0, 0.3, 0.6))
        self._save((rule for rule in _POSSIBLE if stage.chance.random() < share), by_person=True)

    def load(self) -> tuple[WrittenRule, ...]:
        if self._is_broken:
            raise PagrError("rules.toml cannot be read.", "Mend it.")
        return self.rules

    def edit(self, add: Sequence[WrittenRule], remove: Sequence[WrittenRule]) -> None:
        kept = [rule for rule in self.load() if rule not in remove]
        if self._stage.chance.strikes("failed rule write"):
            raise OSError(errno.ENOSPC, "No space left on device")
        if self.writer and self.writer.alive:
            self._save((*kept, *add), by_person=False)

    def edit_by_hand(self) -> None:
        """Adds a rule, or removes one, which may have come from the phone."""
        rule = self._stage.chance.choice((*_POSSIBLE, *self.rules, *self.rules))
        others = [one for one in self.rules if one != rule]
        self._save(others if rule in self.rules else [*others, rule], by_person=True)

    def break_for_a_while(self) -> None:
        if not self._is_broken:
            self._is_broken = True
            self._save(self.rules, by_person=True)
            self._stage.nursery.start_soon(self._mend)

    async def _mend(self) -> None:
        await trio.sleep(self._stage.chance.choice((0.002, 2, 25, 90)))
        self._is_broken = False
        self._save(self.rules, by_person=True)

    def _save(self, rules: Iterable[WrittenRule], by_person: bool) -> None:
        self.rules = tuple(dict.fromkeys(rules))
        said = frozenset(
            Rule(
                rule.effect,
                rule.pattern,
                rule.project and PROJECT_AT.get(rule.project, rule.project),
            )
            for rule in self.rules
        )
        version = FileVersion(self._stage.time.now(), said, not self._is_broken, by_person)
        self._stage.trace.rule_files.append(version)

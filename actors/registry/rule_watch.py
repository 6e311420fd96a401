"""Keeping the classifier and the ledger in step with the rules file."""

from collections.abc import Sequence
from typing import Protocol

import structlog
from msgspec.structs import replace

from actors.mailbox import Mailbox
from actors.registry.catalog import Catalog
from actors.registry.rule_scopes import as_written, with_scopes
from events.errors import PagrError
from events.excerpts import Excerpts
from events.facts import Filesystem
from events.messages import EditRules, RulesSeen, ToClassifier, ToLedger
from events.rule_patterns import MAX_PATTERN_LENGTH
from events.standing import MAX_REASON_LENGTH, StandingRule, WrittenRule

log = structlog.get_logger()


class RuleStore(Protocol):
    """Both methods may raise PagrError or OSError. Only `edit` may wait, and not for long."""

    def load(self) -> tuple[WrittenRule, ...]:
        """The same object for as long as the rules stay the same."""

    def edit(self, add: Sequence[WrittenRule], remove: Sequence[WrittenRule]) -> None: ...


class NoRuleFile:
    def load(self) -> tuple[WrittenRule, ...]:
        return ()

    def edit(self, add: Sequence[WrittenRule], remove: Sequence[WrittenRule]) -> None:
        raise OSError("there is no place for rules")


class RuleWatch:
    def __init__(
        self,
        store: RuleStore,
        classifier: Mailbox[ToClassifier],
        ledger: Mailbox[ToLedger],
        filesystem: Filesystem,
        home: str,
    ) -> None:
        self._store = store
        self._classifier = classifier
        self._ledger = ledger
        self._filesystem = filesystem
        self._home = home
        self._told: tuple[object, Catalog] | None = None
        self._has_rules = False

    async def follow(self, catalog: Catalog) -> None:
        """Both hear of a change before any later request."""
        try:
            written: tuple[WrittenRule, ...] | None = self._store.load()
        except (PagrError, OSError):
            written = None
        if self._told and self._told[0] is written and self._told[1] is catalog:
            return
        self._told = written, catalog
        if written is None:
            log.warning("the rules cannot be read, so nothing is allowed automatically")
            self._ledger.post(RulesSeen((), unreadable=True))
            return
        registered = {None, *(project.project_id for project in catalog.projects())}
        pairs = with_scopes(written, catalog, self._filesystem, self._home)
        rules = {rule.id: rule for rule, _ in pairs if rule.project_id in registered}
        self._ledger.post(RulesSeen(self._masked(list(rules.values()), catalog)))
        if rules or self._has_rules:
            self._has_rules = bool(rules)
            await self._classifier.send(RulesSeen(tuple(rules.values())))

    def edit(self, wanted: EditRules, catalog: Catalog) -> None:
        """It may wait for the file's lock."""
        roots = {entry.project.project_id: entry.root for entry in catalog.entries()}
        add = [
            WrittenRule(rule.effect, rule.pattern, as_written(roots[rule.project_id], self._home))
            for rule in wanted.add
            if rule.project_id in roots
        ]
        pairs = with_scopes(self._store.load(), catalog, self._filesystem, self._home)
        self._store.edit(add, [written for rule, written in pairs if rule.id in wanted.remove])

    def _masked(self, rules: list[StandingRule], catalog: Catalog) -> tuple[StandingRule, ...]:
        excerpts = Excerpts("/", (entry.root for entry in catalog.entries()), self._home)
        return tuple(
            replace(
                rule,
                pattern=excerpts.of(rule.pattern, MAX_PATTERN_LENGTH),
                reason=rule.reason and excerpts.of(rule.reason, MAX_REASON_LENGTH),
            )
            for rule in rules
        )

"""The person's rules as the gateway is told of them."""

from collections.abc import Iterable

from events.book import Book
from events.standing import StandingRule
from events.wire.reports import MAX_LISTED_RULES, ListedRule, RuleList


def listed(rules: Iterable[StandingRule], book: Book) -> tuple[ListedRule, ...]:
    return tuple(
        ListedRule(
            rule.id,
            rule.effect,
            rule.pattern,
            rule.project_id,
            rule.session_id is not None,
            book.rule_uses.get(rule.id, 0),
            rule.id in book.temporary_rules and rule.session_id is None,
        )
        for rule in rules
    )


def rule_list(book: Book) -> RuleList:
    newest = list(book.rules.values())[-MAX_LISTED_RULES:]
    return RuleList(listed(newest, book), len(book.rules), book.rules_unreadable)

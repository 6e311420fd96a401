"""What the ledger makes of the person's rules. It trusts no ruling that the log does not back."""

from collections.abc import Iterable

from events.book import Book
from events.inquiries import Questions
from events.messages import Rated, RulesSeen
from events.moments import Moment
from events.options import ALLOW, ALWAYS, ANSWER, NEVER, SESSION, YES_OR_NO, Options
from events.standing import MAX_RULES, TEMPORARY_SECONDS, Effect, Offers, StandingRule, new_rule
from events.stored import Event, Requested, RulesChanged


def rules_behind(
    book: Book, rated: Rated, now: Moment
) -> tuple[Effect | None, tuple[StandingRule, ...]]:
    """A rule may have gone since the request was rated. Then the person is asked."""
    ruling, scope = rated.ruling, (rated.project.project_id, rated.asker.session_id)
    if ruling is None or rated.inquiry:
        return None, ()
    rules = tuple(
        rule
        for rule in filter(None, map(book.rules.get, ruling.rule_ids))
        if rule.effect == ruling.effect and rule.holds_for(*scope) and not rule.has_ended(now)
    )
    if ruling.effect != "allow":
        return ruling.effect if rules else "ask", rules
    is_whole = 0 < len(rules) == len(ruling.rule_ids)
    if is_whole and rated.verdict.tier != "C" and may_allow_unasked(book, rated):
        return "allow", rules
    return None, ()


def may_allow_unasked(book: Book, rated: Rated) -> bool:
    """An unreadable file may hold the very rule that forbids this."""
    asker = rated.asker
    may_be_allowed = asker.smart_allowed and asker.is_certain and ALLOW in asker.options
    return may_be_allowed and not book.rules_unreadable


def offers_for(book: Book, rated: Rated, effect: Effect | None) -> Offers:
    offers = rated.offers
    has_room = len(book.rules) + len(offers.allow) + len(offers.deny) <= MAX_RULES
    if rated.asker.options != YES_OR_NO or not has_room or effect in ("allow", "deny"):
        return Offers()
    may_allow = rated.verdict.tier == "B" and effect is None and may_allow_unasked(book, rated)
    return Offers(offers.allow if may_allow else (), offers.deny)


def options_for(rated: Rated, offers: Offers) -> Options:
    if isinstance(rated.inquiry, Questions):
        return (ANSWER,)
    allowing = (ALWAYS, SESSION) if rated.asker.has_session else (ALWAYS,)
    return (*rated.asker.options, *(allowing if offers.allow else ()), *[NEVER] * bool(offers.deny))


def rules_chosen(
    book: Book, request: Requested, option_id: str | None, now: Moment
) -> tuple[StandingRule, ...]:
    """They count from the answer on. Once the file has one, it stops being temporary."""
    effect: Effect = "deny" if option_id == NEVER.id else "allow"
    patterns = request.offers.deny if option_id == NEVER.id else request.offers.allow
    if option_id not in (ALWAYS.id, SESSION.id, NEVER.id):
        return ()
    session_id = request.session_id if option_id == SESSION.id else None
    until = now.after(TEMPORARY_SECONDS)
    rules = (new_rule(effect, one, request.project_id, session_id, until=until) for one in patterns)
    return tuple(_unless_saved(book, rule) for rule in rules)


def _unless_saved(book: Book, rule: StandingRule) -> StandingRule:
    known = book.rules.get(rule.id)
    return known if known and known.until is None else rule


def add_rules(book: Book, rules: Iterable[StandingRule]) -> list[Event]:
    added = tuple(rule for rule in rules if book.rules.get(rule.id) != rule)
    return [RulesChanged(added, unreadable=book.rules_unreadable)] if added else []


def drop_rules(book: Book, rule_ids: Iterable[str]) -> list[Event]:
    """Only temporary ones. The others go when the file no longer has them."""
    removed = tuple(one for one in dict.fromkeys(rule_ids) if one in book.temporary_rules)
    return [RulesChanged(removed=removed, unreadable=book.rules_unreadable)] if removed else []


def follow_file(book: Book, seen: RulesSeen) -> list[Event]:
    """While the file cannot be read, its last rules stay, so that they still deny and ask."""
    if seen.unreadable:
        return [] if book.rules_unreadable else [RulesChanged(unreadable=True)]
    kept = {rule.id for rule in seen.rules} | book.temporary_rules.keys()
    added = tuple(rule for rule in seen.rules if book.rules.get(rule.id) != rule)
    removed = tuple(rule_id for rule_id in book.rules if rule_id not in kept)
    return [RulesChanged(added, removed)] if added or removed or book.rules_unreadable else []

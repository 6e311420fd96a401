"""What the person's rules say of a request, and what more they could be given to say."""

from typing import NamedTuple

from actors.classifier.core import classify_with_masker
from actors.classifier.judging.trace import Trace
from actors.classifier.standing import forbidding
from actors.classifier.standing.covering import Coverage
from actors.classifier.standing.index import RuleIndex, Rules
from actors.classifier.standing.offers import Offering
from events.actions import Action, Place
from events.facts import Facts
from events.standing import NO_OFFERS, Effect, Offers, Ruling, new_rule
from events.verdict import Verdict

_FORBIDDING: tuple[Effect, ...] = ("deny", "ask")


class Assessment(NamedTuple):
    verdict: Verdict
    ruling: Ruling | None
    offers: Offers


def classify_and_assess(action: Action, place: Place, facts: Facts, rules: Rules) -> Assessment:
    trace = Trace()
    verdict = classify_with_masker(action, place, facts, findings=trace)[0]
    return assess(action, place, facts, rules, verdict, trace)


def assess(
    action: Action, place: Place, facts: Facts, rules: Rules, verdict: Verdict, trace: Trace
) -> Assessment:
    """Never raises: after a fault here, the person is asked."""
    if verdict.tier == "A" and not rules:
        return Assessment(verdict, None, NO_OFFERS)
    try:
        return Assessment(verdict, *_assess(action, place, facts, rules, verdict, trace))
    except Exception:
        return Assessment(verdict, Ruling("ask", ()), NO_OFFERS)


def _assess(
    action: Action, place: Place, facts: Facts, rules: Rules, verdict: Verdict, trace: Trace
) -> tuple[Ruling | None, Offers]:
    ruling = None
    for effect in _FORBIDDING if rules else ():
        if matcher := next(forbidding.matching(rules, effect, action, trace, place), None):
            ruling = Ruling(effect, (matcher.rule.id,))
            break
    coverage, may_allow = Coverage(rules, place, facts), ruling is None and verdict.tier != "C"
    if may_allow and rules and (allowing := coverage.of(action, trace)):
        return Ruling("allow", tuple(matcher.rule.id for matcher in allowing)), NO_OFFERS
    is_texted = ruling.effect == "ask" if ruling else verdict.tier != "A"
    if not is_texted:
        return ruling, NO_OFFERS
    offering = Offering(coverage, place, verdict.preview.__contains__)
    allow = offering.to_allow(action, trace) if may_allow else ()
    deny = offering.to_deny(action, trace, verdict.tier)
    return ruling, Offers(allow, deny if _would_deny(deny, action, trace, place) else ())


def _would_deny(patterns: tuple[str, ...], action: Action, trace: Trace, place: Place) -> bool:
    """Words can be read one way in a request and another in a pattern, and "never" must hold."""
    rules = Rules([RuleIndex(new_rule("deny", pattern, None) for pattern in patterns)], "", None)
    return any(forbidding.matching(rules, "deny", action, trace, place))

"""Rulings that the shipped classifier would never make, so that only the ledger is in the way."""

from collections.abc import Iterable

from msgspec.structs import replace

from events.messages import Rated
from events.standing import Offers, Ruling, WrittenRule, new_rule
from tools.sim.chance import Chance


def with_bad_ruling(rated: Rated, rules: Iterable[WrittenRule], chance: Chance) -> Rated:
    """It allows Tier C, by a rule that really is in force, and offers to do so always."""
    if rated.verdict.tier != "C" or rated.ruling or not chance.strikes("bad ruling"):
        return rated
    everywhere = (rule for rule in rules if rule.effect == "allow" and rule.project is None)
    ids = tuple(new_rule("allow", rule.pattern, None).id for rule in everywhere)
    return replace(rated, ruling=Ruling("allow", ids), offers=Offers(("git push",)))

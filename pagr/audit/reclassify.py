"""What today's rules would say about a recorded request. Nothing here looks at the disk."""

from functools import lru_cache
from typing import Literal, get_args

from events.base import Tier, Value
from events.verdict import Evidence, Reason, Verdict
from pagr.audit.story import Story

Change = Literal["same", "stricter", "looser", "cannot_tell"]


class Opinion(Value, frozen=True):
    change: Change
    tier: Tier | None = None
    reasons: tuple[Reason, ...] = ()
    why: str | None = None  # Why it cannot tell.


class TodaysRules:
    def __init__(self) -> None:
        self.changes: dict[Change, int] = dict.fromkeys(get_args(Change), 0)

    def judge(self, story: Story) -> Opinion | None:
        """None for a question or a plan, which no rule rates."""
        if story.request.inquiry:
            return None
        opinion = _opinion(story)
        self.changes[opinion.change] += 1
        return opinion


def _opinion(story: Story) -> Opinion:
    evidence, then = story.request.evidence, story.request.tier
    if evidence is None:
        fate = "pruned" if story.began_before_prune else "not recorded"
        return Opinion("cannot_tell", why=f"what the classifier saw was {fate}")
    if not evidence.exact:
        return Opinion("cannot_tell", why="part of the request was masked or cut")
    verdict = _verdict(evidence)
    if verdict is None:
        return Opinion("cannot_tell", why="today's rules need a fact that was not recorded")
    if verdict.tier == then:
        return Opinion("same", verdict.tier, verdict.reasons)
    return Opinion("stricter" if verdict.tier > then else "looser", verdict.tier, verdict.reasons)


@lru_cache(maxsize=256)  # Agents repeat themselves.
def _verdict(evidence: Evidence) -> Verdict | None:
    from actors.classifier.evidence import reclassify  # Slow to import, and seldom wanted.

    return reclassify(evidence)

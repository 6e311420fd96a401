"""Totals over many approvals, in memory that does not grow with their number."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate

from events.stored import Abandoned
from pagr.audit.story import Story

_REMOTE = ("text", "dashboard", "step_up")


class Waits:
    """A histogram to three significant figures."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self.count = 0
        self.longest = 0

    def add(self, span_ms: int) -> None:
        step = 10 ** max(len(str(span_ms)) - 3, 0)
        self._counts[span_ms // step * step] += 1
        self.count += 1
        self.longest = max(self.longest, span_ms)

    def percentile(self, percent: int) -> int:
        """By nearest rank."""
        rank, spans = math.ceil(self.count * percent / 100), sorted(self._counts)
        totals = accumulate(self._counts[span] for span in spans)
        return next((span for span, total in zip(spans, totals, strict=True) if total >= rank), 0)


@dataclass
class RuleTally:
    prompts: int = 0
    answered_remotely: int = 0
    allowed: int = 0
    example: str = ""


class Summary:
    def __init__(self) -> None:
        self.approvals = 0
        self.outcomes: Counter[str] = Counter()
        self.tiers: Counter[str] = Counter()
        self.decided_by: Counter[str] = Counter()
        self.projects: Counter[str] = Counter()
        self.waits: defaultdict[str, Waits] = defaultdict(Waits)
        self._rules: defaultdict[str, RuleTally] = defaultdict(RuleTally)

    def add(self, story: Story) -> None:
        request, (outcome, by) = story.request, story.result
        self.approvals += 1
        self.outcomes[outcome] += 1
        self.tiers[request.tier] += 1
        self.projects[request.project] += 1
        if by:
            self.decided_by[by] += 1
        if by and _person_answered(story) and (waited := story.waited_ms) is not None:
            self.waits["all"].add(waited)
            self.waits[by].add(waited)
        if _could_be_texted(story):
            tally = self._rules[request.reasons[0].rule]
            tally.prompts += 1
            tally.answered_remotely += by in _REMOTE
            tally.allowed += outcome == "allowed"
            tally.example = request.preview

    def noisiest_rules(self) -> list[tuple[str, RuleTally]]:
        """Each request counts for the rule that set its tier."""
        return sorted(self._rules.items(), key=lambda item: (-item[1].prompts, item[0]))


def _person_answered(story: Story) -> bool:
    outcome, by = story.result
    return by in _REMOTE or (by == "terminal" and outcome != "canceled")


def _could_be_texted(story: Story) -> bool:
    """Only the gateway knows what it sent. It skips Tier A, and what a fault ends at once."""
    if story.request.tier == "A" or not story.request.reasons:
        return False
    ending, first = story.approval.ending, story.records[:2]
    in_one_write = len(first) == 2 and first[0].batch == first[1].batch
    return not (isinstance(ending, Abandoned) and in_one_write)

"""Totals over many approvals, in memory that does not grow with their number."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import accumulate

from events.standing import StandingRule
from pagr.audit.figures import REMOTE, Waiting, by_a_person
from pagr.audit.story import Story


class WaitTimes:
    """A histogram to three significant figures."""

    def __init__(self) -> None:
        self._counts: Counter[int] = Counter()
        self.count = 0
        self.answers = 0  # Of those, the waits that a person's answer ended.
        self.longest = 0

    def add(self, span_ms: int, is_answer: bool = True) -> None:
        step = 10 ** max(len(str(span_ms)) - 3, 0)
        self._counts[span_ms // step * step] += 1
        self.count += 1
        self.answers += is_answer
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
        self.inquiries: Counter[str] = Counter()  # By kind. They also count as waits.
        self.outcomes: Counter[str] = Counter()
        self.tiers: Counter[str] = Counter()
        self.decided_by: Counter[str] = Counter()
        self.projects: Counter[str] = Counter()
        self.waits: defaultdict[str, WaitTimes] = defaultdict(WaitTimes)
        self.waiting = Waiting()
        self._standing: dict[str, tuple[StandingRule, int]] = {}
        self._rules: defaultdict[str, RuleTally] = defaultdict(RuleTally)

    def add(self, story: Story) -> None:
        request, (outcome, by) = story.request, story.result
        entry = story.entry
        self.waiting.add(entry)
        if by and (waited := entry.waited_ms) is not None:
            for route in ("all", by):
                self.waits[route].add(waited, entry.is_answered)
        if request.inquiry:
            self.inquiries[story.kind] += 1
            return
        self.approvals += 1
        self.outcomes[outcome] += 1
        self.tiers[request.tier] += 1
        self.projects[request.project] += 1
        if by:
            self.decided_by[by] += 1
        for role, rule in story.rules:
            if role != "added":
                self._standing[rule.id] = rule, self._standing.get(rule.id, (rule, 0))[1] + 1
        if could_be_texted(story):
            tally = self._rules[request.reasons[0].rule]
            tally.prompts += 1
            tally.answered_remotely += by in REMOTE
            tally.allowed += outcome == "allowed"
            tally.example = request.preview

    def busiest_standing_rules(self) -> list[tuple[StandingRule, int]]:
        """The person's own, each with the number of requests that it decided or asked about."""
        return sorted(self._standing.values(), key=lambda item: (-item[1], item[0].id))

    def noisiest_rules(self) -> list[tuple[str, RuleTally]]:
        """Each request counts for the rule that set its tier."""
        return sorted(self._rules.items(), key=lambda item: (-item[1].prompts, item[0]))


def person_answered(story: Story) -> bool:
    return by_a_person(*story.result)


def could_be_texted(story: Story) -> bool:
    """Only the gateway knows what it sent. It skips Tier A, and what a fault ends at once."""
    request = story.request
    is_textable = request.tier != "A" or bool(request.asked_by)
    return is_textable and bool(request.reasons) and not story.ended_at_once

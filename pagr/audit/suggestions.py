"""Rules for what the person allowed often and never denied.

The log is read three times, so that memory does not grow with it: for candidates, for the denials
that rule some out, and for what the rest would have saved.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from actors.classifier.standing import forbidding
from actors.classifier.standing.index import Rules
from events.actions import Place, RunCommand
from events.rule_patterns import LOCAL_WORK
from events.standing import StandingRule, new_rule
from events.stored import Requested
from events.verdict import Evidence
from pagr.audit.figures import OFTEN
from pagr.audit.reassess import LoggedProjects, exact_evidence, reassess, rerate
from pagr.audit.selection import Selection
from pagr.audit.story import Story
from pagr.audit.summary import could_be_texted, person_answered
from pagr.state.rule_set import RuleSet, Scope, unscoped

_CANDIDATES_KEPT = 5000
_EXAMPLES_KEPT = 3
_EVERYTHING = Selection()
_NOWHERE = Place("/project", "/project", "/home", "/home/.pagr")

ReadLog = Callable[[], Iterable[Story]]


@dataclass
class Suggestion:
    scope: Scope
    pattern: str
    saved: int = 0
    shared: int = 0  # Of those, the texts that it saves only together with another suggestion.
    examples: list[str] = field(default_factory=list)


class Suggester:
    def __init__(self, today: RuleSet) -> None:
        self._today = today
        self._projects = LoggedProjects(today)
        self._patterns = defaultdict[Scope, set[str]](set)
        self._with: dict[tuple[Scope, bool], Rules] = {}
        self.cannot_tell = 0

    def suggest(self, read_log: ReadLog, within: Selection = _EVERYTHING) -> list[Suggestion]:
        """The one that saves most comes first. A denial counts even outside `within`."""

        def approvals() -> Iterator[Story]:
            return (story for story in read_log() if story.kind == "approval")

        self._find_candidates(filter(within.holds, approvals()))
        if not self._patterns:
            return []
        self._drop_denied(approvals())
        found = self._count_savings(filter(within.holds, approvals()))
        return sorted(found, key=lambda one: (-one.saved, one.pattern, one.scope.name))

    def _find_candidates(self, stories: Iterable[Story]) -> None:
        allowed = Counter[tuple[Scope, str]]()
        for story in stories:
            if not (story.result[0] == "allowed" and person_answered(story)):
                continue
            if (evidence := exact_evidence(story)) is None:
                self.cannot_tell += could_be_texted(story)
                continue
            _, ruling, offers = reassess(evidence, self._projects.rules(story.request))
            if ruling is None and could_be_texted(story):
                scope = self._projects.scope(story.request)
                self._patterns[scope].add(LOCAL_WORK)
                allowed.update((scope, pattern) for pattern in offers.allow)
            if len(allowed) > 2 * _CANDIDATES_KEPT:  # The rarest go, so no count is too high.
                allowed = Counter(dict(allowed.most_common(_CANDIDATES_KEPT)))
        for (scope, pattern), count in allowed.items():
            if count >= OFTEN:
                self._patterns[scope].add(pattern)

    def _drop_denied(self, stories: Iterable[Story]) -> None:
        """Matched as a deny would be, so a pattern goes if it was any part of a denied request."""
        as_denies = {
            scope: Rules(
                [unscoped(new_rule("deny", one, None) for one in patterns - {LOCAL_WORK})], "", None
            )
            for scope, patterns in self._patterns.items()
        }
        for story in stories:
            if story.result[0] != "denied" or story.result[1] == "fault":
                continue
            request, evidence = story.request, _what_is_left(story.request)
            if (scope := self._projects.scope(request)) not in as_denies:
                continue
            trace = rerate(evidence).trace
            matched = forbidding.matching(
                as_denies[scope], "deny", evidence.action, trace, evidence.place
            )
            self._patterns[scope] -= {*(one.rule.pattern for one in matched), *request.offers.allow}
            if LOCAL_WORK in self._allowing(request, evidence, preset=True):
                self._patterns[scope].discard(LOCAL_WORK)

    def _count_savings(self, stories: Iterable[Story]) -> Iterable[Suggestion]:
        found: dict[tuple[Scope, str], Suggestion] = {}
        for story in filter(could_be_texted, stories):
            request, evidence = story.request, exact_evidence(story)
            if evidence is None or reassess(evidence, self._projects.rules(request)).ruling:
                continue
            scope = self._projects.scope(request)
            for preset in (True, False):
                patterns = list(self._allowing(request, evidence, preset))
                for pattern in patterns:
                    one = found.setdefault((scope, pattern), Suggestion(scope, pattern))
                    one.saved += 1
                    one.shared += len(patterns) > 1
                    if len(one.examples) < _EXAMPLES_KEPT and request.preview not in one.examples:
                        one.examples.append(request.preview)
        return found.values()

    def _allowing(self, request: Requested, evidence: Evidence, preset: bool) -> Iterator[str]:
        """The candidates that allow it, beside today's rules: the preset alone, or the others."""
        scope = self._projects.scope(request)
        patterns = self._patterns[scope]
        if preset and LOCAL_WORK not in patterns:
            return
        if (scope, preset) not in self._with:
            # Of two that overlap, the shorter comes first and is credited. Each is its own id.
            wanted = [LOCAL_WORK] if preset else sorted(patterns - {LOCAL_WORK})
            added = [StandingRule(pattern, "allow", pattern) for pattern in wanted]
            self._with[scope, preset] = self._today.holding(scope.id, request.project, plus=added)
        ruling = reassess(evidence, self._with[scope, preset]).ruling
        if ruling and ruling.effect == "allow":
            yield from (one for one in ruling.rule_ids if one not in self._today.rules)


def _what_is_left(request: Requested) -> Evidence:
    """A denial counts even if it is masked or pruned, as far as it can still be read."""
    return request.evidence or Evidence(RunCommand(request.preview), _NOWHERE, (), False)

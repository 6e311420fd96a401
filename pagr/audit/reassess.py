"""What some set of the person's rules would make of a recorded request."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple, cast

from actors.classifier.core import classify_with_masker
from actors.classifier.judging.trace import Trace
from actors.classifier.standing.assessment import Assessment, assess
from actors.classifier.standing.index import Rules
from events.facts import PathKind
from events.stored import Requested
from events.verdict import Evidence, Verdict
from pagr.audit.story import Story
from pagr.state.rule_set import RuleSet, Scope
from pagr.system.filesystem import LocalFilesystem

_CACHED = 256  # Agents repeat themselves.


class _Facts:
    """As they were recorded. Rules ask more than a tier does, and today's disk answers that."""

    def __init__(self, evidence: Evidence) -> None:
        self._answers = {(fact.question, fact.path): fact.answer for fact in evidence.facts}
        self._disk = LocalFilesystem()

    def resolve(self, path: str) -> str:
        return cast(str, self._answer("resolve", path, self._disk.resolve))

    def kind(self, path: str) -> PathKind:
        return cast(PathKind, self._answer("kind", path, self._disk.kind))

    def entries(self, folder: str) -> tuple[str, ...] | None:
        return cast(tuple[str, ...] | None, self._answer("entries", folder, self._disk.entries))

    def _answer(self, question: str, path: str, today: Callable[[str], object]) -> object:
        answers = cast(dict[tuple[str, str], object], self._answers)
        return answers[question, path] if (question, path) in answers else today(path)


class Rerated(NamedTuple):
    verdict: Verdict
    trace: Trace
    facts: _Facts


@lru_cache(maxsize=_CACHED)
def rerate(evidence: Evidence) -> Rerated:
    facts, trace = _Facts(evidence), Trace()
    verdict = classify_with_masker(evidence.action, evidence.place, facts, findings=trace)[0]
    return Rerated(verdict, trace, facts)


@lru_cache(maxsize=4 * _CACHED)
def reassess(evidence: Evidence, rules: Rules) -> Assessment:
    verdict, trace, facts = rerate(evidence)
    return assess(evidence.action, evidence.place, facts, rules, verdict, trace)


def exact_evidence(story: Story) -> Evidence | None:
    evidence = story.request.evidence
    return evidence if evidence and evidence.exact else None


class LoggedProjects:
    """Finds the rules for a request, though its project may have gone or have a new id by now."""

    def __init__(self, saved: RuleSet) -> None:
        self._saved = saved
        self._scopes: dict[str, Scope] = {}
        self._rules: dict[tuple[str, str], Rules] = {}

    def scope(self, request: Requested) -> Scope:
        if request.project_id not in self._scopes:
            scope = self._saved.scope(request.project_id)
            if not scope.is_registered:
                if request.evidence is None:
                    return scope
                root = request.evidence.place.root
                scope = self._saved.scope_at(root) or self._saved.scope(root)
            self._scopes[request.project_id] = scope
        return self._scopes[request.project_id]

    def rules(self, request: Requested) -> Rules:
        key = self.scope(request).id, request.project
        if key not in self._rules:
            self._rules[key] = self._saved.holding(*key)
        return self._rules[key]

"""Whether the person's rules were kept to. These checks share no code with `decide` either."""

from collections.abc import Iterable, Iterator

from events.standing import TEMPORARY_SECONDS, StandingRule, new_rule
from events.stored import Decided, Requested, RulesChanged, Snapshot

_ADDING = {"always": "allow", "sess": "allow", "never": "deny"}


class RuleAudit:
    """Follows which rules are in force, record by record."""

    def __init__(self) -> None:
        self._rules: dict[str, StandingRule] = {}
        self._unreadable = False
        self._just_chosen: tuple[StandingRule, ...] = ()

    def take(self, change: RulesChanged) -> list[str]:
        """A rule that is in no file can only come from the answer before it."""
        faults = [
            f"the rule {rule.id} was added by no answer and no file"
            for rule in change.added
            if (rule.until or rule.session_id) and rule not in self._just_chosen
        ]
        for rule_id in change.removed:
            self._rules.pop(rule_id, None)
        self._rules.update((rule.id, rule) for rule in change.added)
        self._unreadable, self._just_chosen = change.unreadable, ()
        return faults

    def start_from(self, snapshot: Snapshot, is_first: bool) -> list[str]:
        faults = self.compare(snapshot) if is_first else []
        self._rules = {rule.id: rule for rule in snapshot.rules}
        self._unreadable = snapshot.rules_unreadable
        return faults

    def compare(self, snapshot: Snapshot) -> list[str]:
        stated = {rule.id: rule for rule in snapshot.rules}, snapshot.rules_unreadable
        is_same = stated == (self._rules, self._unreadable)
        return [] if is_same else ["the snapshot changes the rules"]

    def faults_in_request(self, request: Requested) -> list[str]:
        return self._not_in_force(request.asked_by)

    def take_decision(self, decided: Decided) -> list[str]:
        """What is wrong given the rules when it was made."""
        is_automatic = decided.by in ("smart", "rule")
        self._just_chosen = () if is_automatic else decided.rules
        # An answer may name a rule that the file already had. Only the others are new.
        faults = []
        if decided.rules:
            faults = self._not_in_force(r for r in decided.rules if is_automatic or not r.until)
        if is_automatic and decided.decision == "allow" and self._unreadable:
            faults.append("it was allowed automatically while the rules file could not be read")
        return faults

    def _not_in_force(self, rules: Iterable[StandingRule]) -> list[str]:
        return [f"the rule {r.id} was not in force" for r in rules if self._rules.get(r.id) != r]


def faults_in_request(request: Requested) -> Iterator[str]:
    """This and the next need nothing but the approval, so they also hold after a prune."""
    if request.offers.allow and request.tier != "B":
        yield f"it offered an allow rule although it is Tier {request.tier}"
    for rule in request.asked_by:
        yield from _faults_in_use(rule, "ask", request)


def faults_in_decision(decided: Decided, request: Requested) -> Iterator[str]:
    if decided.by in ("smart", "rule") and decided.decision == "allow" and request.asked_by:
        yield "it was allowed automatically although a rule said to ask"
    if decided.by != "rule":
        for rule in decided.rules:
            yield from _faults_in_addition(rule, decided.option, request)
        return
    if decided.decision == "allow" and request.tier == "C":
        yield "a rule allowed a Tier C request"
    if not decided.rules:
        yield "it was decided by a rule, but none is named"
    for rule in decided.rules:
        yield from _faults_in_use(rule, decided.decision, request)


def _faults_in_use(rule: StandingRule, effect: str, request: Requested) -> Iterator[str]:
    if rule.effect != effect:
        yield f"the rule {rule.id} says {rule.effect}, not {effect}"
    if rule.project_id not in (None, request.project_id):
        yield f"the rule {rule.id} is for another project"
    if rule.session_id not in (None, request.session_id):
        yield f"the rule {rule.id} is for another session"
    if end := rule.until:
        # The deadline is the only record of the other clock, and of the boot.
        deadline = request.deadline
        uptime_ms = deadline.uptime_ms - (deadline.wall_ms - request.asked_ms)
        by_a_clock = request.asked_ms >= end.wall_ms or uptime_ms >= end.uptime_ms
        if by_a_clock or end.boot != deadline.boot:
            yield f"the rule {rule.id} had ended"


def _faults_in_addition(
    rule: StandingRule, option: str | None, request: Requested
) -> Iterator[str]:
    scope = request.project_id, request.session_id if option == "sess" else None
    patterns = request.offers.deny if option == "never" else request.offers.allow
    # The file's copy of a rule may be masked in another way, so that one is known by its id.
    is_offered = rule.pattern in patterns or (
        not rule.until and any(new_rule(rule.effect, one, *scope).id == rule.id for one in patterns)
    )
    is_as_chosen = rule.effect == _ADDING.get(option or "")
    if not (is_offered and is_as_chosen and (rule.project_id, rule.session_id) == scope):
        yield f"its answer added the rule {rule.id}, which the request did not offer"
    if rule.until and rule.until.wall_ms > request.deadline.wall_ms + TEMPORARY_SECONDS * 1000:
        yield f"the rule {rule.id} was given more than {TEMPORARY_SECONDS // 3600} hours"

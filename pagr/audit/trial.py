"""What another rules file would have done to the log's requests."""

from collections import Counter, deque
from typing import Literal, NamedTuple, get_args

from msgspec.structs import replace

from events.standing import Effect, StandingRule
from events.stored import Requested
from pagr.audit.reassess import LoggedProjects, exact_evidence, reassess
from pagr.audit.story import Story
from pagr.audit.summary import could_be_texted
from pagr.state.rule_set import RuleSet

Result = Literal["allow", "ask", "deny", "none", "cannot_tell"]
Change = Literal[
    "denied_but_allowed", "no_longer_denied", "denied_cannot_tell", "allowed_but_denied"
]

_KEPT = 1000


class Finding(NamedTuple):
    request: Requested
    rules: list[StandingRule]


class Trial:
    def __init__(self, tried: RuleSet) -> None:
        self._tried = tried
        self._projects = LoggedProjects(tried)
        self.results: dict[Result, int] = dict.fromkeys(get_args(Result), 0)
        self.texts_saved = 0
        self.texts_added = 0
        self.changes = Counter[Change]()
        self.latest: dict[Change, deque[Finding]] = {
            change: deque(maxlen=_KEPT) for change in get_args(Change)
        }

    def add(self, story: Story) -> None:
        if story.request.inquiry:  # No rule answers one.
            return
        (outcome, by), evidence = story.result, exact_evidence(story)
        was_denied = outcome == "denied" and by != "fault"
        if evidence is None:
            self.results["cannot_tell"] += 1
            if was_denied:
                self._note("denied_cannot_tell", story, ())
            return
        verdict, ruling, _ = reassess(evidence, self._projects.rules(story.request))
        effect: Effect | None = ruling.effect if ruling else None
        rule_ids = ruling.rule_ids if ruling else ()
        self.results[effect or "none"] += 1
        is_texted = effect == "ask" or (effect is None and verdict.tier != "A")
        self.texts_saved += could_be_texted(story) and effect in ("allow", "deny")
        self.texts_added += is_texted and by != "fault" and not could_be_texted(story)
        if was_denied and effect == "allow":
            self._note("denied_but_allowed", story, rule_ids)
        elif was_denied and by == "rule" and effect is None:
            self._note("no_longer_denied", story, ())  # Smart approvals may then allow it.
        elif outcome == "allowed" and effect == "deny":
            self._note("allowed_but_denied", story, rule_ids)

    def _note(self, change: Change, story: Story, rule_ids: tuple[str, ...]) -> None:
        self.changes[change] += 1
        request = replace(story.request, evidence=None)
        self.latest[change].append(Finding(request, [self._tried.rules[one] for one in rule_ids]))

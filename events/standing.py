"""The person's standing rules. A rule never changes a tier: it answers a request."""

import hashlib
from typing import Annotated, Literal

from msgspec import Meta

from events.base import Value
from events.moments import Moment

Effect = Literal["allow", "ask", "deny"]
RuleId = Annotated[str, Meta(pattern=r"\A[0-9a-f]{10}\Z")]

RULES_FILE = "rules.toml"
MAX_RULES = 10_000
MAX_REASON_LENGTH = 500
TEMPORARY_SECONDS = 12 * 3600


class WrittenRule(Value, frozen=True):
    """As the person's file has it."""

    effect: Effect
    pattern: str
    project: str | None = None  # A folder, or a project's name. Without one it holds everywhere.
    reason: str = ""


class StandingRule(Value, frozen=True, omit_defaults=True):
    id: str
    effect: Effect
    pattern: str
    project_id: str | None = None
    session_id: str | None = None
    reason: str = ""
    until: Moment | None = None  # Only for one that is in no file: a session's, or not yet saved.

    def holds_for(self, project_id: str, session_id: str | None) -> bool:
        return self.project_id in (None, project_id) and self.session_id in (None, session_id)

    def has_ended(self, now: Moment) -> bool:
        return self.until is not None and now.reached(self.until)


class Ruling(Value, frozen=True):
    """What the rules make of one request. An allow may take several, one for each part."""

    effect: Effect
    rule_ids: tuple[str, ...]


class Offers(Value, frozen=True, omit_defaults=True):
    """The patterns that "always" and "never" would add. They hold no secret and no root."""

    allow: tuple[str, ...] = ()
    deny: tuple[str, ...] = ()


NO_OFFERS = Offers()


def new_rule(
    effect: Effect,
    pattern: str,
    project_id: str | None,
    session_id: str | None = None,
    reason: str = "",
    until: Moment | None = None,
) -> StandingRule:
    """Its id follows from what it says, so the file need not hold one."""
    said = "\0".join((effect, pattern, project_id or "", session_id or ""))
    rule_id = hashlib.sha256(said.encode(errors="replace")).hexdigest()[:10]
    return StandingRule(rule_id, effect, pattern, project_id, session_id, reason, until)

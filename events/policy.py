"""The settings that the bridge enforces. This is also the shape of `policy.json`."""

from typing import Annotated

from msgspec import Meta

from events.base import Value

MIN_TIMEOUT_SECONDS = 30
MAX_TIMEOUT_SECONDS = 12 * 3600
RELEASED_MAX_TIMEOUT_SECONDS = 3600  # An end that does not understand more refuses it.

TimeoutSeconds = Annotated[int, Meta(ge=MIN_TIMEOUT_SECONDS, le=MAX_TIMEOUT_SECONDS)]


class Policy(Value, frozen=True):
    smart_approvals_tier_a: bool = False
    approval_timeout_seconds: TimeoutSeconds = 600
    high_risk_by_text: bool = True
    guard_auto_mode: bool = True
    guard_every_mode: bool = False  # A new home turns it on. An upgraded one must not change.


STRICTEST_POLICY = Policy(
    smart_approvals_tier_a=False, high_risk_by_text=False, guard_every_mode=True
)

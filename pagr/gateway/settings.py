"""The person's settings. The gateway keeps them, and pushes the policy to each bridge."""

from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta

from events.base import Value
from events.policy import Policy
from pagr.addresses import is_loopback

MAX_TEXT_DELAY_SECONDS = 600

Notifications = Literal["approvals", "results", "progress"]


class Settings(Value, frozen=True):
    policy: Policy = Policy()
    text_delay_seconds: Annotated[int, Meta(ge=0, le=MAX_TEXT_DELAY_SECONDS)] = 10
    away: bool = False
    notifications: Notifications = "results"
    sms_starts_agents: bool = False
    public_url: str | None = None  # Where a phone reaches the gateway: a scheme and a host.

    @property
    def has_unreachable_links(self) -> bool:
        local = self.public_url is None or is_loopback(urlsplit(self.public_url).hostname)
        return local and not self.policy.high_risk_by_text

    @property
    def wants_progress(self) -> bool:
        return self.notifications == "progress"

    @property
    def wants_terminal_results(self) -> bool:
        return self.away and self.notifications != "approvals"

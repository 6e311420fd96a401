"""The person's settings, and the rules for changing them.

The gateway keeps them all, and pushes `policy`, the part that a machine enforces, to each bridge,
which stores it in `policy.json`. Only on the gateway's own machine does an edit of that file flow
back: see `with_edited_policy`. No setting reaches what a machine decides alone: its projects, and
whether agents may be started on it.
"""

from collections.abc import Callable
from typing import Annotated, Literal
from urllib.parse import urlsplit

from msgspec import Meta
from msgspec.structs import replace

from events.base import Value
from events.errors import Refused
from events.policy import Policy
from pagr.net.addresses import is_loopback

MAX_TEXT_DELAY_SECONDS = 600

Notifications = Literal["approvals", "results", "progress"]


class Settings(Value, frozen=True):
    policy: Policy = Policy()
    text_delay_seconds: Annotated[int, Meta(ge=0, le=MAX_TEXT_DELAY_SECONDS)] = 10
    away: bool = False
    notifications: Notifications = "results"
    sms_starts_agents: bool = False
    public_url: str | None = None  # Where a phone reaches the gateway: a scheme and a host.
    send_questions: bool = False
    keep_awake: bool = True

    @property
    def has_unreachable_links(self) -> bool:
        local = self.public_url is None or is_loopback(urlsplit(self.public_url).hostname)
        return local and not self.policy.high_risk_by_text

    @property
    def wants_inquiries(self) -> bool:
        """Questions and plans are an agent's own words, so they leave a machine only by consent."""
        return self.away or self.send_questions

    @property
    def wants_progress(self) -> bool:
        return self.notifications == "progress"

    @property
    def wants_terminal_results(self) -> bool:
        return self.away and self.notifications != "approvals"


Change = Callable[[Settings], Settings]


def check_step_up_is_possible(old: Settings, new: Settings, credentials: int) -> None:
    if old.policy.high_risk_by_text and not new.policy.high_risk_by_text and not credentials:
        raise Refused(
            "With high-risk-by-text off, allowing Tier C needs a password or a passkey.",
            "First set one, with `pagr password` or in the dashboard's Settings.",
        )


def ends_step_up(old: Settings, new: Settings) -> bool:
    return new.policy.high_risk_by_text and not old.policy.high_risk_by_text


def needs_password(old: Settings, new: Settings) -> bool:
    """Whether the change needs re-authentication, in the CLI and in the dashboard alike."""
    # Step-up links lead to the public address, and the password is typed there.
    moves_links = new.public_url != old.public_url
    # Without its guard, Tier C in a mode that does not ask never comes to a step-up.
    drops_guard = _with_guards_of(old.policy, new.policy) != new.policy
    has_step_up = not old.policy.high_risk_by_text
    return moves_links or ends_step_up(old, new) or (has_step_up and drops_guard)


def with_edited_policy(settings: Settings, edited: Policy, has_credentials: bool) -> Settings:
    """Follow a `policy.json` that was edited by hand, except in what would need the password.

    An agent can edit the file, and a deleted one reads as the default.
    """
    if has_credentials and needs_password(settings, replace(settings, policy=edited)):
        edited = replace(_with_guards_of(settings.policy, edited), high_risk_by_text=False)
    return replace(settings, policy=edited)


def _with_guards_of(old: Policy, new: Policy) -> Policy:
    return replace(
        new,
        guard_auto_mode=old.guard_auto_mode or new.guard_auto_mode,
        guard_every_mode=old.guard_every_mode or new.guard_every_mode,
    )

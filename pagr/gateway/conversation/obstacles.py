"""What keeps an answer from being passed on, by whichever route it came."""

from typing import Literal

from events.base import RemoteRoute
from events.inquiries import Selections, fits
from pagr.gateway.conversation.model import Request
from pagr.gateway.settings import Settings

Obstacle = Literal["ended", "already_answered", "not_offered", "needs_step_up"]


def takes_step_up(request: Request, settings: Settings) -> bool:
    """The ledger checks this too, by its own copy of the setting."""
    return request.prompt.tier == "C" and not settings.policy.high_risk_by_text


def obstacle_to(
    request: Request,
    option_id: str,
    via: RemoteRoute,
    earlier: str | None,
    settings: Settings,
    now_ms: int,
    selections: Selections = (),
) -> Obstacle | None:
    if not request.is_pending(now_ms):
        return "ended"
    if earlier:
        return "already_answered"
    decision = request.decision_of(option_id)
    if decision is None or not fits(selections, request.prompt.inquiry):  # Or it is withheld.
        return "not_offered"
    if decision == "allow" and via != "step_up" and takes_step_up(request, settings):
        return "needs_step_up"
    return None

"""A chat's state: what Pagr has asked, and so what the next message may be the reply to.

It is stored as it is here, so a tag or a field's name never changes.
"""

from typing import Literal

from events.base import Agent, Decision, Value
from pagr.gateway.conversation.model import Verb


class WhichOne(Value, frozen=True, tag="which_one"):
    """An open "which one?". A bare number answers it, unless it follows both a yes and a no."""

    decision: Decision | None
    message: str | None
    approval_ids: tuple[str, ...]
    service_ms: int
    listed: int = 0  # How many of them, from the first, the question showed as waiting.
    option: str | None = None  # If the decision is to add a rule as well.


class Draft(Value, frozen=True, tag="draft"):
    """An order as far as it is known."""

    verb: Verb
    agent: Agent | None
    instruction: str
    asked_ms: int
    target: str | None = None
    choices: tuple[str, ...] = ()  # The targets that the last question listed, in order.
    unknown_name: str = ""
    is_guess: bool = False  # Its one choice only begins with that name, and a yes confirms it.

    @property
    def missing(self) -> Literal["project", "agent", "instruction"] | None:
        if self.target is None:
            return "project"
        if self.verb == "start" and self.agent is None:
            return "agent"
        return "instruction" if self.verb != "stop" and not self.instruction else None


class StopOffer(Value, frozen=True, tag="stop_offer"):
    session_id: str
    asked_ms: int


Awaiting = WhichOne | Draft | StopOffer | None

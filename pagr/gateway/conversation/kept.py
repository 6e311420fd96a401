"""An order that its machine could not be given, kept so that it need not be typed again."""

from typing import Literal, NamedTuple

from events.base import Agent, Value
from pagr.gateway.conversation.run_closings import Closing


class Wish(Value, frozen=True):
    """It is stored as it is here. A `tell` without a run is for a terminal session."""

    verb: Literal["start", "tell"]
    project_id: str
    instruction: str
    agent: Agent | None = None
    run_id: str | None = None
    closing: Closing | None = None


class Keeping(NamedTuple):
    number: int
    is_repeat: bool  # It was kept already.


class KeptOrder(NamedTuple):
    number: int  # Never used again, so a late reply cannot mean a newer order.
    device_id: str
    wish: Wish
    channel: str | None  # None for the dashboard.
    kept_ms: int
    may_have_arrived: bool  # It was sent, and never confirmed.
    is_offered: bool
    machine: str
    project: str

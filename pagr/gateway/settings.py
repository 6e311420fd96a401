"""The person's settings. The gateway keeps them, and pushes the policy to each bridge."""

from typing import Annotated

from msgspec import Meta

from events.base import Value
from events.policy import Policy

MAX_TEXT_DELAY_SECONDS = 600


class Settings(Value, frozen=True):
    policy: Policy = Policy()
    text_delay_seconds: Annotated[int, Meta(ge=0, le=MAX_TEXT_DELAY_SECONDS)] = 10

"""The things that a conversation is about."""

from typing import Literal, NamedTuple

from events.base import DecidedBy, Decision, Outcome, Receipt, Value
from events.wire.reports import Delivery, Prompt


class Request(NamedTuple):
    """An approval as the gateway knows it. Times are by the gateway's clock."""

    device_id: str
    prompt: Prompt
    code: int | None  # The short number that a reply can name. Tier A has none.
    seen_ms: int
    ends_ms: int  # Its deadline, or when it ended.
    outcome: Outcome | None = None
    decided_by: DecidedBy | None = None
    delivery: Delivery | None = None
    receipt: Receipt | None = None
    origin: str | None = None  # Tells its project apart from another with the same name.

    @property
    def id(self) -> str:
        return self.prompt.approval_id

    def is_pending(self, now_ms: int) -> bool:
        return self.outcome is None and now_ms < self.ends_ms


class Shown(NamedTuple):
    """A prompt that a channel was given. Without `ref` it may or may not have arrived."""

    request: Request
    ref: str | None
    sent_ms: int | None
    service_ms: int | None  # When it was sent by the service's clock, which also dates replies.
    replied: int | None  # The `position` of the latest reply that was about it.
    copies: int = 1  # How many sends may have arrived. Only the last one has a known time.


class Inbound(NamedTuple):
    id: str
    sender: str
    text: str
    service_ms: int
    reply_to: str | None = None
    position: int = 0  # Orders a chat's messages within one second, where the service can.
    button: str | None = None  # A press, which carries this token in place of a text.
    # An SMS carrier's own words. "in" may be a "yes" that means only "text me again".
    consent: Literal["in", "out"] | None = None
    is_numbered_like_refs: bool = False  # `position` and the refs of prompts are one sequence.


class Question(Value, frozen=True):
    """An open "which one?". A bare number answers it, unless it follows both a yes and a no."""

    decision: Decision | None
    message: str | None
    approval_ids: tuple[str, ...]
    service_ms: int
    listed: int = 0  # How many of them, from the first, the question showed as waiting.


class Span(Value, frozen=True):
    """Styles travel beside the text, never as markup in it, so that no text can forge them."""

    text: str
    style: Literal["plain", "bold", "code"] = "plain"


Text = tuple[Span, ...]

"""The things that a conversation is about."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

from events import inquiries  # A bare `Question` here would hide the released one that moved.
from events.base import DecidedBy, Decision, Outcome, Receipt, Value
from events.inquiries import Kind, Plan, Questions, Selections, Withheld, kind_of
from events.options import find_option
from events.wire.reports import Delivery, ListedRule, Prompt, RuleList

Verb = Literal["start", "tell", "stop"]
Detail = Literal["claim", "diff"]
# What a bare "yes" may be to, other than a prompt. A notice is of a stalled session, a machine or a
# kept order. Run talk is an agent's closing message, or a yes that went to a run.
Aside = Literal["summary", "notice", "run_talk", "bare_yes"]

NO_CODE = 0  # No request has it.
NOTICE = "notice "  # It begins the topic of a note that counts as one.


class Request(NamedTuple):
    """An approval as the gateway knows it. Times are by the gateway's clock."""

    device_id: str
    prompt: Prompt
    code: int | None  # The short number that a reply can name. Tier A has one only if a rule asks.
    seen_ms: int
    ends_ms: int  # Its deadline, or when it ended.
    outcome: Outcome | None = None
    decided_by: DecidedBy | None = None
    delivery: Delivery | None = None
    receipt: Receipt | None = None
    origin: str | None = None  # Tells its project apart from another with the same name.
    cause: str | None = None  # Why nobody's answer ended it: the bridge's word, or the gateway's.
    rules: tuple[ListedRule, ...] = ()  # Those that decided it, or that its answer added.
    selections: Selections = ()  # What answered its questions, as the bridge recorded it.

    @property
    def id(self) -> str:
        return self.prompt.approval_id

    @property
    def kind(self) -> Kind:
        return kind_of(self.prompt.inquiry)

    @property
    def withheld(self) -> Withheld | None:
        return self.prompt.inquiry.withheld if self.prompt.inquiry else None

    @property
    def questions(self) -> tuple[inquiries.Question, ...]:
        inquiry = self.prompt.inquiry
        return inquiry.questions if isinstance(inquiry, Questions) else ()

    @property
    def plan(self) -> Plan | None:
        return self.prompt.inquiry if isinstance(self.prompt.inquiry, Plan) else None

    def decision_of(self, option_id: str) -> Decision | None:
        """None if it has no such option."""
        option = find_option(self.prompt.options, option_id)
        return option.decision if option else None

    def is_pending(self, now_ms: int) -> bool:
        return self.outcome is None and now_ms < self.ends_ms


class Shown(NamedTuple):
    """A prompt that a channel was given. Without `ref` it may or may not have arrived."""

    request: Request
    ref: str | None
    sent_ms: int | None
    service_ms: int | None  # When it was sent by the service's clock, which also dates replies.
    replied: int | None  # The `position` of the latest reply about it, if any came in time.
    copies: int = 1  # How many sends may have arrived. Only the last one has a known time.
    earlier: Selections = ()  # This chat's answers so far. The prompt is the next question's.


class AskedDetail(NamedTuple):
    request: Request
    detail: Detail
    channel: str


class MachineRules(NamedTuple):
    device_id: str
    name: str
    is_online: bool
    listing: RuleList
    project_names: Mapping[str, str]  # By id.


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


class Span(Value, frozen=True):
    """Styles travel beside the text, never as markup in it, so that no text can forge them."""

    text: str
    style: Literal["plain", "bold", "code"] = "plain"
    needs_typing: bool = False  # It says what to type, so a channel that takes no text omits it.


Text = tuple[Span, ...]

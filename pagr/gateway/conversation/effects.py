"""What a message can make happen. The listener carries these out, in order."""

from events.base import Agent, Value
from events.inquiries import Selections
from pagr.gateway.conversation.kept import KeptOrder
from pagr.gateway.conversation.model import Detail, Request, Text, Verb
from pagr.gateway.conversation.run_closings import Closing
from pagr.gateway.conversation.run_dialogue import Target


class MarkHeard(Value, frozen=True):
    """If the service delivers this message again, it is a repeat."""


class Say(Value, frozen=True):
    text: Text
    topic: str | None = None  # A newer note on the same topic takes its place.
    urgent: bool = False  # An answer waits on it.
    listing_at: int | None = None  # Before this span goes what is waiting when it is sent.


class Unsay(Value, frozen=True):
    """Calls off the note on this topic, if it has not gone."""

    topic: str


class DropNotes(Value, frozen=True):
    pass


class DropPrompts(Value, frozen=True):
    pass


class LinkSender(Value, frozen=True):
    """The sender is this chat's person from now on, and is texted what is waiting."""


class SetOptedOut(Value, frozen=True):
    opted_out: bool


class SetAway(Value, frozen=True):
    away: bool


class MarkRunTalk(Value, frozen=True):
    """A yes was for a run, so the next one may be its repeat."""


class MarkBareYes(Value, frozen=True):
    """A yes that named nothing has counted, so a copy could seem meant for what comes next."""


class MarkReplied(Value, frozen=True):
    approval_id: str


class SendAnswer(Value, frozen=True):
    request: Request
    option_id: str
    message: str | None = None
    selections: Selections = ()


class AskNextQuestion(Value, frozen=True):
    approval_id: str
    earlier: Selections  # Kept until the last question has its answer.


class MarkExpiriesTold(Value, frozen=True):
    pass


class SendStepUpLink(Value, frozen=True):
    request: Request


class StartRun(Value, frozen=True):
    target: Target
    agent: Agent
    task: str


class OrderRun(Value, frozen=True):
    session_id: str
    verb: Verb
    instruction: str


class CarryOn(Value, frozen=True):
    """Without `closing`, it is for the project's only terminal session whose turn has ended."""

    target: Target
    instruction: str
    agent: Agent | None = None
    closing: Closing | None = None


class RetryOrder(Value, frozen=True):
    kept: KeptOrder


class DiscardOrder(Value, frozen=True):
    number: int


class ShowDetail(Value, frozen=True):
    request: Request
    detail: Detail


class ForgetRule(Value, frozen=True):
    device_id: str
    rule_id: str


Effect = (
    MarkHeard
    | Say
    | Unsay
    | DropNotes
    | DropPrompts
    | LinkSender
    | SetOptedOut
    | SetAway
    | MarkReplied
    | MarkRunTalk
    | MarkBareYes
    | SendAnswer
    | AskNextQuestion
    | MarkExpiriesTold
    | SendStepUpLink
    | StartRun
    | OrderRun
    | CarryOn
    | RetryOrder
    | DiscardOrder
    | ShowDetail
    | ForgetRule
)

"""The working copy of one message's handling: the state so far, and the effects so far."""

from dataclasses import dataclass, field

from pagr.gateway.conversation.awaiting import Awaiting, Draft, StopOffer, WhichOne
from pagr.gateway.conversation.effects import Effect, Say, Unsay
from pagr.gateway.conversation.facts import ChatFacts
from pagr.gateway.conversation.model import Inbound, Text

WHICH_ONE = "which one"
RUN_QUESTION = "question about a run"

_FRESH_MS = 300_000  # A service can hold a message for a day while the gateway is down.


@dataclass
class Exchange:
    state: Awaiting
    facts: ChatFacts
    inbound: Inbound
    effects: list[Effect] = field(default_factory=list)

    @property
    def is_stale(self) -> bool:
        return self.facts.wall_ms - self.inbound.service_ms > _FRESH_MS

    @property
    def may_instruct(self) -> bool:
        """Whether an agent may be given this sender's own words to act on."""
        return self.facts.settings.sms_starts_agents or not self.facts.sender_can_be_forged

    def do(self, *effects: Effect) -> None:
        self.effects += effects

    def say(self, text: Text, topic: str | None = None) -> None:
        self.do(Say(text, topic))

    def ask_which_one(self, question: WhichOne | None, text: Text) -> None:
        """Any other open question keeps the next reply, which must not become an approval."""
        if isinstance(self.state, WhichOne | None):
            self.state = question
        self.do(Say(text, WHICH_ONE, urgent=True))

    def drop_which_one(self) -> None:
        if isinstance(self.state, WhichOne):
            self.state = None
        if Unsay(WHICH_ONE) not in self.effects:
            self.do(Unsay(WHICH_ONE))

    def ask_of_run(self, question: Draft | StopOffer, text: Text) -> None:
        self.state = question
        self.do(Say(text, RUN_QUESTION, urgent=True))

    def drop_run_question(self) -> None:
        """If it went out later, nothing would keep its answer from a request."""
        if isinstance(self.state, Draft | StopOffer):
            self.state = None
            self.do(Unsay(RUN_QUESTION))

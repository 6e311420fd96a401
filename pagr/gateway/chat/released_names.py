"""Released names that Pagr itself no longer uses. Only old import paths lead here."""

from functools import partial

from events.errors import Refused
from pagr.agents.known import specs
from pagr.gateway.channels.base import Traits
from pagr.gateway.chat.listener import Listener
from pagr.gateway.chat.stored_facts import StoredFacts
from pagr.gateway.context import Context
from pagr.gateway.conversation import about_runs, run_wording, wording
from pagr.gateway.conversation.effects import Say
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.model import Inbound, Text
from pagr.gateway.conversation.replies import Reply
from pagr.gateway.store.channels import ChannelRecord

AGENTS = {spec.name: spec.title for spec in specs()}
NO_RUNS = run_wording.no_runs()


class RunsByText:
    def __init__(self, context: Context, kind: str, traits: Traits) -> None:
        self._channels, self._kind = context.store.channels, kind
        self._listener = Listener(context, kind, traits)
        self._facts = partial(StoredFacts, context, ChannelRecord(kind, ""), traits)

    def respond(self, inbound: Inbound, reply: Reply, quotes_prompt: bool) -> Text | None:
        """None if the message is not about a run. Empty if the bridge will give the answer."""
        if quotes_prompt and reply.intent in ("allow", "deny"):
            return None
        chat = Exchange(self._channels.awaiting(self._kind), self._facts(), inbound)
        is_taken = about_runs.take(chat, reply)
        self._channels.set_awaiting(self._kind, chat.state)
        try:
            for effect in chat.effects:
                if isinstance(effect, Say):
                    return effect.text
                self._listener.carry_out(effect, inbound)
        except Refused as refusal:
            return wording.plain(f"{refusal.message} {refusal.hint}")
        return () if is_taken else None

    def listing(self) -> Text:
        return about_runs.listing(self._facts())

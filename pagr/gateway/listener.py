"""What the gateway does with a message from a channel."""

import hmac

from pagr.gateway.access.links import new_step_up_path
from pagr.gateway.answering import pass_on
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.binding import LINGER_MS, Bound, Doubt, NoMatch, bind
from pagr.gateway.conversation.model import Inbound, Text
from pagr.gateway.conversation.replies import read_reply
from pagr.gateway.store.approvals import CODE_REST_MS
from pagr.gateway.store.channels import ChannelRecord


class Listener:
    def __init__(self, context: Context, kind: str) -> None:
        self._context = context
        self._store = context.store
        self._kind = kind

    def hear(self, messages: list[Inbound], cursor: str | None) -> None:
        """Effects and cursor are stored together, so a crash neither loses nor repeats a reply."""
        with self._store.transaction():
            for inbound in messages:
                channel = self._store.channels.find(self._kind)
                if channel and (response := self._respond(channel, inbound)):
                    self._store.outbox.add_note(self._kind, response)
            self._store.channels.set_cursor(self._kind, cursor)
        self._context.outbox_changed.notify()

    def _respond(self, channel: ChannelRecord, inbound: Inbound) -> Text | None:
        links = self._holds_link_code(channel, inbound)
        if not links and inbound.sender != channel.person:
            return None  # A stranger learns nothing, not even that anyone is listening.
        if not self._store.channels.is_new_message(self._kind, inbound.id):
            return None
        return self._link(channel, inbound.sender) if links else self._converse(inbound)

    def _holds_link_code(self, channel: ChannelRecord, inbound: Inbound) -> bool:
        if channel.link_code is None or self._context.wall_ms() > (channel.link_until_ms or 0):
            return False
        expected = f"/start {channel.link_code}"
        return hmac.compare_digest(inbound.text.strip().encode(), expected.encode())

    def _link(self, channel: ChannelRecord, person: str) -> Text:
        if person != channel.person:
            self._store.outbox.clear(self._kind)
        self._store.channels.link(self._kind, person)
        now_ms = self._context.now_ms()
        for request in self._store.approvals.textable(now_ms):
            self._store.outbox.add_prompt(self._kind, request.id, now_ms)
        return wording.LINKED

    def _converse(self, inbound: Inbound) -> Text | None:
        now_ms, reply = self._context.now_ms(), read_reply(inbound.text)
        question = self._store.channels.question(self._kind)
        # A delayed reply is judged by what was on the person's screen when they sent it.
        since_ms = min(now_ms - CODE_REST_MS, inbound.service_ms - LINGER_MS)
        shown = self._store.outbox.shown(self._kind, since_ms, inbound.reply_to)
        if reply.intent == "help":
            return wording.HELP
        if reply.intent in ("status", "unclear"):
            pending = [item.request for item in shown if item.request.is_pending(now_ms)]
            return (wording.waiting if reply.intent == "status" else wording.unclear)(pending)
        match bind(reply, inbound, shown, question, now_ms):
            case Bound() as bound:
                self._store.channels.set_question(self._kind, None)
                self._store.outbox.mark_replied(self._kind, bound.request.id, inbound.position)
                return self._answer(bound)
            case Doubt(pending=candidates, ended=ended, question=asked):
                self._store.channels.set_question(self._kind, asked or question)
                return wording.which_one(candidates, ended, asked.decision if asked else None)
            case NoMatch(pending=candidates):
                return wording.no_match(candidates)

    def _answer(self, bound: Bound) -> Text | None:
        """Says nothing when all is well: only the bridge can say that it counted."""
        request, context = bound.request, self._context
        match pass_on(context, request, bound.decision, "text", self._kind, bound.message):
            case "ended":
                return wording.too_late(request)
            case "already_answered" if earlier := self._store.approvals.answer(request.id):
                return wording.already_answered(request, earlier.decision)
            case "needs_step_up":
                link = context.link_base() + new_step_up_path(context, request)
                return wording.step_up(request, link)
            case "offline":
                return wording.offline(request)
        return None

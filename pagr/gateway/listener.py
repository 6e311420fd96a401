"""What the gateway does with a message from a channel."""

import hmac

from msgspec.structs import replace

from pagr.gateway.access.links import new_step_up_path
from pagr.gateway.answering import pass_on
from pagr.gateway.channels.base import Heard, Traits
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.binding import (
    LINGER_MS,
    Bound,
    Doubt,
    NoMatch,
    bind,
    read_by_project,
    read_choice,
)
from pagr.gateway.conversation.buttons import read_button
from pagr.gateway.conversation.model import Inbound, Text
from pagr.gateway.conversation.replies import read_reply
from pagr.gateway.runs import wording as run_wording
from pagr.gateway.runs.by_text import RunsByText
from pagr.gateway.store.approvals import CODE_REST_MS
from pagr.gateway.store.channels import ChannelRecord


class Listener:
    def __init__(self, context: Context, kind: str, traits: Traits) -> None:
        self._context = context
        self._store = context.store
        self._kind = kind
        self._traits = traits
        self._runs = RunsByText(context, kind, traits)

    def hear(self, heard: Heard) -> None:
        """Effects and cursor are stored together, so a crash neither loses nor repeats a reply."""
        with self._store.transaction():
            for ref in heard.undelivered:
                self._store.outbox.mark_undelivered(self._kind, ref)
            for inbound in heard.messages:
                channel = self._store.channels.find(self._kind)
                if channel and (response := self._respond(channel, inbound)):
                    self._context.tell(self._kind, response)
            self._store.channels.set_cursor(self._kind, heard.cursor)
        self._context.outbox_changed.notify()

    def _respond(self, channel: ChannelRecord, inbound: Inbound) -> Text | None:
        channels = self._store.channels
        if self._holds_link_code(channel, inbound):
            is_new = channels.is_new_message(self._kind, inbound.id)
            return self._link(channel, inbound) if is_new else None
        if inbound.sender != channel.person:
            return None  # A stranger learns nothing, not even that anyone is listening.
        if inbound.button is not None:
            return self._pressed(inbound.button, inbound)
        if inbound.service_ms < channel.linked_ms:
            return None
        if not channels.is_new_message(self._kind, inbound.id):
            return None
        if inbound.consent == "in" and channel.opted_out:
            channels.set_opted_out(self._kind, False)
            self._store.notes.clear(self._kind)
            return wording.OPTED_IN
        if inbound.consent == "out":  # It is a deny too, if it can only mean one request.
            channels.set_opted_out(self._kind, True)
        return self._converse(inbound)

    def _holds_link_code(self, channel: ChannelRecord, inbound: Inbound) -> bool:
        if channel.link_code is None or self._context.wall_ms() > (channel.link_until_ms or 0):
            return False
        given = (inbound.button or inbound.text).removeprefix("/start ").replace(" ", "").strip()
        return hmac.compare_digest(given.encode(), channel.link_code.encode())

    def _link(self, channel: ChannelRecord, inbound: Inbound) -> Text:
        if inbound.sender != channel.person:
            self._store.outbox.clear(self._kind)
            self._store.notes.clear(self._kind)
        self._store.channels.link(self._kind, inbound.sender, inbound.service_ms)
        now_ms = self._context.now_ms()
        for request in self._store.approvals.textable(now_ms):
            self._store.outbox.add_prompt(self._kind, request.id, now_ms)
        return wording.LINKED

    def _pressed(self, token: str, inbound: Inbound) -> Text | None:
        """Buttons go with a prompt's last part, so holding one shows that all of it was sent."""
        meant = read_button(self._store.owner.key_for(f"buttons on {self._kind}"), token)
        request = self._store.approvals.find(meant[0]) if meant else None
        if not (meant and request and self._store.outbox.was_offered(self._kind, request.id)):
            return None
        if not self._store.channels.is_new_message(self._kind, inbound.id):
            return None
        return self._answer(Bound(request, meant[1], None), inbound)

    def _converse(self, inbound: Inbound) -> Text | None:
        now_ms, reply = self._context.now_ms(), read_reply(inbound.text)
        question = self._store.channels.question(self._kind)
        if reply.intent not in ("allow", "deny", "number"):
            # After "never mind", a number must not finish the "yes" that raised the question.
            self._store.channels.set_question(self._kind, None)
        # A delayed reply is judged by what was on the person's screen when they sent it.
        since_ms = min(now_ms - CODE_REST_MS, inbound.service_ms - LINGER_MS)
        # A reply that names its request needs no others, and there may be very many.
        named = self._store.outbox.shown(self._kind, since_ms, inbound.reply_to, reply.code or 0)
        if reply.intent not in ("help", "status", "away", "back"):
            quotes_prompt = any(item.ref and item.ref == inbound.reply_to for item in named)
            if (response := self._runs.respond(inbound, reply, quotes_prompt)) is not None:
                return response
        if named and reply.intent in ("allow", "deny"):
            outcome = bind(reply, inbound, named, question, now_ms)
            if isinstance(outcome, Bound):
                return self._answer(outcome, inbound)
        shown = self._store.outbox.shown(self._kind, since_ms, inbound.reply_to)
        pending = [item.request for item in shown if item.ref and item.request.is_pending(now_ms)]
        if reply.intent == "unclear":
            reply = read_choice(inbound.text, question, shown) or reply
        if reply.intent == "unclear":
            reply = read_by_project(inbound.text, shown) or reply
        match reply.intent:
            case "help":
                return wording.usage(self._traits.sender_can_be_forged)
            case "unclear":
                return wording.unclear(pending)
            case "status":
                untexted = self._store.approvals.count_pending(now_ms) - len(pending)
                is_away = self._store.owner.settings().away
                return (*wording.status(pending, untexted, is_away), *self._runs.listing())
            case "away" | "back":
                return self._set_away(reply.intent == "away")
        match bind(reply, inbound, shown, question, now_ms):
            case Bound() as bound:
                return self._answer(bound, inbound)
            case Doubt(pending=candidates, ended=ended, question=asked):
                self._store.channels.set_question(self._kind, asked or question)
                return wording.which_one(candidates, ended, asked.decision if asked else None)
            case NoMatch(pending=candidates):
                return wording.no_match(candidates)

    def _set_away(self, away: bool) -> Text:
        settings = self._store.owner.settings()
        self._store.owner.save_settings(replace(settings, away=away))
        for bridge in self._context.online.values():
            bridge.notify()
        return wording.AWAY if away else wording.back(settings.text_delay_seconds)

    def _answer(self, bound: Bound, inbound: Inbound) -> Text | None:
        """Says nothing when all is well: only the bridge can say that it counted."""
        request, context = bound.request, self._context
        if inbound.button is None:
            self._store.channels.set_question(self._kind, None)
        self._store.outbox.mark_replied(self._kind, request.id, inbound.position)
        message = None if self._traits.sender_can_be_forged else bound.message
        match pass_on(context, request, bound.decision, "text", self._kind, message):
            case "ended":
                return wording.too_late(request)
            case "already_answered" if earlier := self._store.approvals.answer(request.id):
                return wording.already_answered(request, earlier.decision)
            case "needs_step_up":
                link = context.link_base() + new_step_up_path(context, request)
                return wording.step_up(request, link)
            case "offline":
                return wording.offline(request)
        run = self._store.runs.find(request.prompt.session_id)
        if run and inbound.text.strip(" .!").casefold() == "stop":
            return run_wording.goes_on(run.session)
        return wording.REASON_DROPPED if message != bound.message else None

"""Hearing a channel's messages: `handle` says what each one does, and this carries that out."""

from typing import assert_never

import structlog

from events.errors import Refused
from pagr.gateway.access.links import new_step_up_path
from pagr.gateway.access.settings_change import change_settings
from pagr.gateway.answering import send_answer
from pagr.gateway.bridges import continuations, detail_orders, kept_orders, rule_orders, run_orders
from pagr.gateway.channels.base import Heard, Traits
from pagr.gateway.chat.stored_facts import StoredFacts
from pagr.gateway.context import Context
from pagr.gateway.conversation import effects, wording
from pagr.gateway.conversation.awaiting import WhichOne
from pagr.gateway.conversation.exchange import WHICH_ONE
from pagr.gateway.conversation.handling import handle
from pagr.gateway.conversation.model import AskedDetail, Inbound, Text
from pagr.gateway.setting_names import SETTINGS
from pagr.gateway.store.channels import ChannelRecord
from pagr.gateway.store.notes import ORDINARY, Handling
from pagr.system.faults import is_busy, is_storage_fault

log = structlog.get_logger()


class Listener:
    def __init__(
        self, context: Context, kind: str, traits: Traits, survives_bugs: bool = True
    ) -> None:
        self._context = context
        self._store = context.store
        self._kind = kind
        self._traits = traits
        self._survives_bugs = survives_bugs

    def hear(self, heard: Heard) -> None:
        """Effects and cursor are stored together, so a crash neither loses nor repeats a reply."""
        with self._store.transaction():
            for ref in heard.undelivered:
                self._store.outbox.mark_undelivered(self._kind, ref)
            for inbound in heard.messages:
                if channel := self._store.channels.find(self._kind):
                    self._hear_one(channel, inbound)
            self._store.channels.set_cursor(self._kind, heard.cursor)
        self._context.outbox_changed.notify()

    def _hear_one(self, channel: ChannelRecord, inbound: Inbound) -> None:
        """A bug undoes this message's effects, and costs those after it nothing."""
        channels, before = self._store.channels, None
        try:
            with channels.savepoint():
                before = channels.awaiting(self._kind)
                facts = StoredFacts(self._context, channel, self._traits)
                after, to_do = handle(before, facts, inbound)
                for effect in to_do:
                    try:
                        self.carry_out(effect, inbound)
                    except Refused as refusal:
                        self._say(wording.plain(f"{refusal.message} {refusal.hint}"))
                if after != before:
                    channels.set_awaiting(self._kind, after)
        except Exception as error:
            if is_busy(error) or is_storage_fault(error) or not self._survives_bugs:
                raise
            log.exception("a message could not be handled", channel=self._kind)
            if inbound.sender == channel.person and channels.is_new_message(self._kind, inbound.id):
                # It may have taken back a "yes". Other questions stay, to keep their replies.
                channels.set_awaiting(self._kind, None if isinstance(before, WhichOne) else before)
                self._store.notes.withdraw(self._kind, WHICH_ONE)
                self._say(wording.FAILED, Handling(urgent=True))

    def carry_out(self, effect: effects.Effect, inbound: Inbound) -> None:
        context, store, kind = self._context, self._store, self._kind
        match effect:
            case effects.MarkHeard():
                store.channels.is_new_message(kind, inbound.id)
            case effects.Say(text, topic, urgent, listing_at):
                self._say(text, Handling(topic, urgent, listing_at))
            case effects.Unsay(topic):
                store.notes.withdraw(kind, topic)
            case effects.DropNotes():
                store.notes.clear(kind)
            case effects.DropPrompts():
                store.outbox.clear(kind)
            case effects.LinkSender():
                store.channels.link(kind, inbound.sender, inbound.service_ms)
                now_ms = context.now_ms()
                for request in store.approvals.textable(now_ms):
                    store.outbox.add_prompt(kind, request.id, now_ms)
            case effects.SetOptedOut(opted_out):
                store.channels.set_opted_out(kind, opted_out)
            case effects.SetAway(away):
                change_settings(store, SETTINGS["away"].to(away))
                for bridge in context.online.values():
                    bridge.notify()
            case effects.MarkReplied(approval_id):
                asked = store.approvals.find(approval_id)
                is_late = not (asked and asked.is_pending(context.now_ms()))
                store.outbox.mark_replied(kind, approval_id, inbound.position, is_late)
            case effects.MarkRunTalk():
                store.asides.note(kind, "run_talk", context.now_ms())
            case effects.MarkBareYes():
                store.asides.note(kind, "bare_yes", context.now_ms())
            case effects.SendAnswer(request, option_id, message, selections):
                send_answer(context, request, option_id, "text", kind, message, selections)
            case effects.AskNextQuestion(approval_id, earlier):
                store.answered_questions.add(kind, approval_id, len(earlier) - 1)
                store.outbox.ask_next(kind, approval_id, earlier, context.now_ms())
            case effects.MarkExpiriesTold():
                store.expiries.mark_told()
            case effects.SendStepUpLink(request):
                link = context.link_base() + new_step_up_path(context, request)
                self._say(wording.step_up(request, link), Handling(f"link {request.id}", True))
            case effects.StartRun(target, agent, task):
                run_orders.start(context, target, agent, task, kind)
            case effects.OrderRun(session_id, verb, instruction):
                if run := store.runs.find(session_id):
                    run_orders.order(context, run, verb, instruction, kind)
            case effects.CarryOn():
                continuations.carry_on(context, effect, kind)
            case effects.RetryOrder(kept):
                kept_orders.retry(context, kept, kind)
            case effects.DiscardOrder(number):
                store.kept_orders.discard(number)
            case effects.ShowDetail(request, detail):
                detail_orders.ask(context, AskedDetail(request, detail, kind))
            case effects.ForgetRule(device_id, rule_id):
                rule_orders.remove_rule(context, device_id, rule_id, kind)
            case _:
                assert_never(effect)

    def _say(self, text: Text, handling: Handling = ORDINARY) -> None:
        self._store.notes.add(self._kind, text, self._context.now_ms(), None, handling)

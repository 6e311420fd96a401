"""Sending one channel's prompts, summaries, notes, notices and edits, a message at a time."""

from contextlib import AbstractAsyncContextManager, nullcontext

import trio

from pagr.gateway.channels.base import Channel, ChannelError, Outgoing, Sent
from pagr.gateway.channels.pace import Pace
from pagr.gateway.chat import expiry_notices
from pagr.gateway.chat.prompts import prompt_buttons, prompt_text
from pagr.gateway.chat.stall_notices import StallNotices
from pagr.gateway.chat.summaries import BurstSummary, Summaries
from pagr.gateway.context import Context
from pagr.gateway.conversation import inquiry_wording, wording
from pagr.gateway.conversation.buttons import button_key
from pagr.gateway.conversation.model import NOTICE, Request, Shown, Text
from pagr.gateway.conversation.parts import first_only, fit
from pagr.gateway.conversation.run_closings import CLOSING
from pagr.gateway.store.answered_questions import AnsweredQuestion
from pagr.gateway.store.notes import Note
from pagr.gateway.store.outbox import Unsent
from pagr.gateway.store.patience import FOREVER, patient_transaction

_PROMPTS_BEFORE_NOTE = 5  # Prompts go first, but a long burst must not hold back every receipt.


class Sender:
    """Each step returns whether it sent anything. If it did not, it has waited for news."""

    def __init__(self, context: Context, kind: str, channel: Channel) -> None:
        # A reply can overtake the service's word that what it replies to was sent.
        self.in_flight = trio.Lock()
        self._context = context
        self._store = context.store
        self._outbox = context.store.outbox
        self._kind = kind
        self._channel = channel
        self._traits = traits = channel.traits
        self._pace = Pace(traits.seconds_per_message, traits.burst)
        own_pace = Pace(traits.seconds_per_edit or traits.seconds_per_message, traits.burst)
        self._edit_pace = self._pace if traits.edits_count_as_messages else own_pace
        self._summaries = Summaries(context, kind, traits, self._pace)
        self._stalls = StallNotices(context, kind)
        self._prompts_in_a_row = 0
        if traits.can_edit:
            context.channels_that_edit.add(kind)

    def has_work(self) -> bool:
        return any(self._next_message())

    async def send_next(self) -> bool:
        await self._pace.ready()
        person, (unsent, note) = self._person(), self._next_message()
        is_under_way = any(message and message.parts_sent for message in (unsent, note))
        if person and not is_under_way and (summary := self._summaries.due()):
            await self._send_summary(person, summary)
        elif person and unsent and not (note and self._goes_first(note, unsent)):
            self._prompts_in_a_row += 1
            async with self.in_flight:
                await self._send_prompt(person, unsent)
        elif person and note:
            self._prompts_in_a_row = 0
            async with self.in_flight if note.session_id else nullcontext():
                await self._send_note(person, note)
        elif person and (stalled := self._stalls.due()):
            await self._send_stall_notice(person, stalled)
        elif person and expiry_notices.is_due(self._context):
            async with patient_transaction(self._store):
                expiry_notices.tell(self._context)
            return False
        else:
            self._prompts_in_a_row = 0
            prompt_ms = self._outbox.next_due_ms(self._kind, self._context.now_ms())
            others_ms = (self._summaries.wake_ms(), self._stalls.wake_ms) if person else ()
            await self._rest_until(min(filter(None, (prompt_ms, *others_ms)), default=None))
            return False
        return True

    async def edit_next(self) -> bool:
        await self._edit_pace.ready()
        due_ms, approval_id = self._outbox.soonest_edit(self._kind) or (None, "")
        answered = self._store.answered_questions.next_edit(self._kind)
        is_due = answered or (due_ms is not None and due_ms <= self._context.now_ms())
        if not (is_due and (person := self._person())):
            await self._rest_until(None if is_due else due_ms)
            return False
        if self._edit_pace is self._pace and self.has_work():  # A prompt matters more.
            await trio.sleep(self._traits.seconds_per_message)
            return False
        if answered:
            await self._show_noted(person, answered)
        elif shown := self._outbox.find(self._kind, approval_id):
            await self._show_outcome(person, shown)
        return True

    async def send_test(self, person: str) -> None:
        self._pace.spend()
        await self._channel.send(person, Outgoing(wording.TEST, self._context.entropy.token()))

    def _recording(self) -> AbstractAsyncContextManager[None]:
        """What became of a send is stored however long that takes, or it would be sent again."""
        return patient_transaction(self._store, FOREVER)

    def _person(self) -> str | None:
        record = self._store.channels.find(self._kind)
        return record.person if record and not record.opted_out else None

    def _next_message(self) -> tuple[Unsent | None, Note | None]:
        now_ms, settings = self._context.now_ms(), self._store.owner.settings()
        unsent = self._outbox.next_prompt(
            self._kind, now_ms, settings.away, settings.wants_inquiries
        )
        return unsent, self._store.notes.next(self._kind, now_ms)

    def _goes_first(self, note: Note, unsent: Unsent) -> bool:
        if note.parts_sent or unsent.parts_sent:
            return bool(note.parts_sent)
        return self._prompts_in_a_row >= (1 if note.urgent else _PROMPTS_BEFORE_NOTE)

    async def _rest_until(self, due_ms: int | None) -> None:
        """Or until there is news. In short steps, since trio's clock stops in a machine's sleep."""
        changed = self._context.outbox_changed
        if due_ms is None:
            await changed.wait()
            return
        seen, left_ms = changed.count, max(due_ms - self._context.now_ms(), 1)
        while left_ms > 0 and changed.count == seen:
            with trio.move_on_after(min(left_ms / 1000, 1)):
                await changed.wait()
            left_ms = due_ms - self._context.now_ms()

    def _fitted(self, text: Text, label: str = "") -> list[Text]:
        if not self._traits.takes_typed_replies:
            text = tuple(span for span in text if not span.needs_typing)
        return fit(text, self._traits.size, self._traits.max_size, self._traits.has_styles, label)

    async def _send_summary(self, person: str, summary: BurstSummary) -> None:
        text = first_only(self._fitted(summary.text))
        async with patient_transaction(self._store):
            self._summaries.mark_trying()
        self._pace.spend()
        try:
            await self._channel.send(person, Outgoing(text, summary.key, urgent=summary.urgent))
        except ChannelError as error:
            if error.message_rejected:
                async with self._recording():
                    self._summaries.mark_sent(summary)
            raise
        async with self._recording():
            self._summaries.mark_sent(summary)

    async def _send_stall_notice(self, person: str, request: Request) -> None:
        text = first_only(self._fitted(self._stalls.text(request)))
        async with patient_transaction(self._store):
            if not self._stalls.mark_trying(request):
                return
        self._pace.spend()
        try:
            await self._channel.send(person, Outgoing(text, f"stall-{request.id}"))
        except ChannelError as error:
            if not (error.maybe_sent or error.message_rejected):
                async with self._recording():
                    self._stalls.mark_not_sent(request)
            raise

    def _whole(self, note: Note) -> Text:
        """What is waiting is listed only now, since prompts may have overtaken the note."""
        if note.listing_at is None:
            return self._context.unstored.get(note.topic or "", note.text)
        now_ms = self._context.now_ms()
        pending = self._outbox.answerable(self._kind, now_ms)
        untexted = self._store.approvals.count_pending(now_ms) - len(pending)
        before, after = note.text[: note.listing_at], note.text[note.listing_at :]
        answered = {one.id for one in pending if self._store.approvals.answer(one.id)}
        return (*before, *wording.waiting(pending, untexted, answered), *after)

    async def _send_note(self, person: str, note: Note) -> None:
        whole, notes = self._whole(note), self._store.notes
        parts = self._fitted(whole)
        if note.session_id:  # An agent's closing message is not worth a string of texts.
            parts = [first_only(parts)]
        part = parts[min(note.parts_sent, len(parts) - 1)]  # An unstored text can be lost midway.
        key = f"note-{self._store.owner.user_id()[-8:]}-{note.id}-{note.parts_sent}"
        if (note.topic or "").startswith(NOTICE):  # First, since a send that fails may arrive.
            async with patient_transaction(self._store):
                self._store.asides.note(self._kind, "notice", self._context.now_ms())
        self._pace.spend()
        try:
            sent = await self._channel.send(person, Outgoing(part, key))
        except ChannelError as error:
            if error.message_rejected:
                async with self._recording():
                    notes.drop(note.id)
            raise
        async with self._recording():
            if note.session_id:
                self._store.runs.note_message(self._kind, sent.ref, note.session_id)
            if (note.topic or "").startswith(CLOSING):
                self._store.asides.note(self._kind, "run_talk", self._context.now_ms())
            if note.parts_sent + 1 >= len(parts):
                notes.drop(note.id)
            else:
                notes.count_part(note.id, note.text if note.listing_at is None else whole)

    async def _send_prompt(self, person: str, unsent: Unsent) -> None:
        request, now_ms = unsent.request, self._context.now_ms()
        owner, traits = self._store.owner, self._traits
        whole = prompt_text(request, unsent.place, traits, owner.settings())
        key = button_key(owner.key_for, self._kind)
        stage = "w" if request.withheld else f"q{unsent.place}-" * bool(unsent.place)
        parts = self._fitted(whole, f"#{request.code} ")
        is_last = unsent.parts_sent + 1 >= len(parts)  # A setting can shorten its last line.
        message = Outgoing(
            parts[-1 if is_last else unsent.parts_sent],
            f"{request.id}-{stage}{unsent.parts_sent}",
            prompt_buttons(request, unsent.place, traits, key) if is_last else (),
            urgent=request.prompt.tier == "C",
            life_seconds=max((request.ends_ms - now_ms) // 1000, 1),
            request=request,
        )
        sent = None
        if unsent.in_doubt:
            sent = await self._channel.find_sent(person, message, (now_ms - request.seen_ms) / 1000)
            message = message._replace(text=(*wording.MAY_REPEAT, *message.text))
        sent = sent or await self._try(person, unsent, message)
        if sent is None:
            return
        sent_ms = self._context.now_ms()  # A later time would misplace replies.
        async with self._recording():
            if self._is_outdated(unsent):
                return
            self._outbox.mark_part_sent(self._kind, request.id, sent.ref)
            if is_last:
                self._outbox.mark_sent(self._kind, request, sent.ref, sent_ms, sent.service_ms)
        self._context.outbox_changed.notify()  # It now has an edit ahead of it.

    def _is_outdated(self, unsent: Unsent) -> bool:
        """An announcement that was overtaken by its words must not count as their sending."""
        return unsent.request.kind != "approval" and not self._outbox.is_current(self._kind, unsent)

    async def _try(self, person: str, unsent: Unsent, message: Outgoing) -> Sent | None:
        """None if it was called off since it was chosen."""
        request = unsent.request
        # Marked first: after a crash here, the person may have read what we cannot prove was sent.
        async with patient_transaction(self._store):
            if self._is_outdated(unsent) or not self._outbox.mark_trying(self._kind, request.id):
                return None
        self._pace.spend()
        try:
            return await self._channel.send(person, message)
        except ChannelError as error:
            async with self._recording():
                is_current = not self._is_outdated(unsent)
                if is_current and not error.maybe_sent:
                    self._outbox.mark_not_sent(self._kind, request.id)
                if is_current and error.message_rejected:
                    self._outbox.give_up(self._kind, request.id)
            raise

    async def _show_outcome(self, person: str, shown: Shown) -> None:
        request = shown.request
        if request.kind == "approval":
            whole = wording.ended_prompt(request)
        else:
            whole = inquiry_wording.ended(request, len(shown.earlier))
        *before, text = self._fitted(whole, f"#{request.code} ")
        # A plan's last part keeps its words, since the agent goes on to work from them.
        if before and not (request.plan and any(span.style == "code" for span in text)):
            text = wording.ended_briefly(request)
        await self._edit(person, shown.ref or "", text)
        async with self._recording():
            if self._store.approvals.find(request.id) == request:
                self._outbox.mark_edited(self._kind, request.id)

    async def _show_noted(self, person: str, answered: AnsweredQuestion) -> None:
        whole = inquiry_wording.noted(answered.request, answered.place, answered.selection)
        await self._edit(person, answered.ref, self._fitted(whole)[-1])
        async with self._recording():
            self._store.answered_questions.mark_edited(self._kind, answered.ref)

    async def _edit(self, person: str, ref: str, text: Text) -> None:
        self._edit_pace.spend()
        try:
            await self._channel.edit(person, ref, text)
        except ChannelError as error:
            if not error.message_rejected:  # Rejected: it says this already, or was deleted.
                raise

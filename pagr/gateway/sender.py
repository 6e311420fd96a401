"""Sending one channel's prompts, notes and edits, a message at a time."""

import math
from contextlib import nullcontext

import trio

from events.base import Decision
from pagr.gateway.channels.base import Button, Channel, ChannelError, Outgoing, Sent
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.buttons import button_token
from pagr.gateway.conversation.model import Request, Shown, Text
from pagr.gateway.conversation.parts import first_only, fit
from pagr.gateway.pace import Pace
from pagr.gateway.store.notes import Note
from pagr.gateway.store.outbox import Unsent

_BUTTONS: dict[str, Decision] = {"Approve": "allow", "Deny": "deny"}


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
        own_pace = Pace(traits.seconds_per_message, traits.burst)
        self._edit_pace = self._pace if traits.edits_count_as_messages else own_pace

    def has_work(self) -> bool:
        return any(self._next_message())

    async def send_next(self) -> bool:
        await self._pace.ready()
        person, (unsent, note) = self._person(), self._next_message()
        is_under_way = note and note.parts_sent
        goes_first = unsent and (unsent.parts_sent or unsent.request.prompt.tier == "C")
        if person and unsent and not is_under_way and (goes_first or not note):
            async with self.in_flight:
                await self._send_prompt(person, unsent)
        elif person and note:
            async with self.in_flight if note.session_id else nullcontext():
                await self._send_note(person, note)
        else:
            await self._rest_until(self._outbox.next_due_ms(self._kind, self._context.now_ms()))
            return False
        return True

    async def edit_next(self) -> bool:
        await self._edit_pace.ready()
        person, (due_ms, shown) = self._person(), self._outbox.next_edit(self._kind) or (None, None)
        if not (person and shown and due_ms is not None and due_ms <= self._context.now_ms()):
            await self._rest_until(due_ms if person else None)
            return False
        if self._edit_pace is self._pace and self.has_work():  # A prompt matters more.
            await trio.sleep(self._traits.seconds_per_message)
            return False
        await self._show_outcome(person, shown)
        return True

    async def send_test(self, person: str) -> None:
        self._pace.spend()
        await self._channel.send(person, Outgoing(wording.TEST, self._context.entropy.token()))

    def _person(self) -> str | None:
        record = self._store.channels.find(self._kind)
        return record.person if record and not record.opted_out else None

    def _next_message(self) -> tuple[Unsent | None, Note | None]:
        now_ms, is_away = self._context.now_ms(), self._store.owner.settings().away
        unsent = self._outbox.next_prompt(self._kind, now_ms, is_away)
        return unsent, self._store.notes.next(self._kind, now_ms)

    async def _rest_until(self, due_ms: int | None) -> None:
        # In short steps, since trio's clock stops while the machine sleeps.
        seconds = math.inf if due_ms is None else min((due_ms - self._context.now_ms()) / 1000, 1)
        with trio.move_on_after(max(seconds, 0.001)):
            await self._context.outbox_changed.wait()

    def _fitted(self, text: Text, label: str = "") -> list[Text]:
        return fit(text, self._traits.size, self._traits.max_size, self._traits.has_styles, label)

    async def _send_note(self, person: str, note: Note) -> None:
        parts, notes = self._fitted(note.text), self._store.notes
        if note.session_id:  # An agent's closing message is not worth a string of texts.
            parts = [first_only(parts)]
        key = f"note-{self._store.owner.user_id()[-8:]}-{note.id}-{note.parts_sent}"
        self._pace.spend()
        try:
            sent = await self._channel.send(person, Outgoing(parts[note.parts_sent], key))
        except ChannelError as error:
            if error.message_rejected:
                notes.drop(note.id)
            raise
        if note.session_id:
            self._store.runs.note_message(self._kind, sent.ref, note.session_id)
        (notes.drop if note.parts_sent + 1 == len(parts) else notes.count_part)(note.id)

    async def _send_prompt(self, person: str, unsent: Unsent) -> None:
        request, now_ms = unsent.request, self._context.now_ms()
        whole = wording.prompt(request, self._traits.takes_typed_replies)
        parts = self._fitted(whole, f"#{request.code} ")
        is_last = unsent.parts_sent + 1 == len(parts)
        message = Outgoing(
            parts[unsent.parts_sent],
            f"{request.id}-{unsent.parts_sent}",
            self._buttons(request) if is_last else (),
            urgent=request.prompt.tier == "C",
            life_seconds=max((request.ends_ms - now_ms) // 1000, 1),
        )
        sent = None
        if unsent.in_doubt:
            sent = await self._channel.find_sent(person, message, (now_ms - request.seen_ms) / 1000)
            message = message._replace(text=(*wording.MAY_REPEAT, *message.text))
        sent = sent or await self._try(person, request, message)
        with self._store.transaction():
            self._outbox.mark_part_sent(self._kind, request.id, sent.ref)
            if is_last:
                now_ms = self._context.now_ms()
                self._outbox.mark_sent(self._kind, request, sent.ref, now_ms, sent.service_ms)
        self._context.outbox_changed.notify()  # It now has an edit ahead of it.

    async def _try(self, person: str, request: Request, message: Outgoing) -> Sent:
        # Marked first: after a crash here, the person may have read what we cannot prove was sent.
        self._outbox.mark_trying(self._kind, request.id)
        self._pace.spend()
        try:
            return await self._channel.send(person, message)
        except ChannelError as error:
            if not error.maybe_sent:
                self._outbox.mark_not_sent(self._kind, request.id)
            if error.message_rejected:
                self._outbox.give_up(self._kind, request.id)
            raise

    def _buttons(self, request: Request) -> tuple[Button, ...]:
        key = self._store.owner.key_for(f"buttons on {self._kind}")
        offered = _BUTTONS.items() if self._traits.has_buttons else ()
        return tuple(Button(label, button_token(key, request.id, how)) for label, how in offered)

    async def _show_outcome(self, person: str, shown: Shown) -> None:
        request = shown.request
        text, *more = self._fitted(wording.ended_prompt(request))
        self._edit_pace.spend()
        try:
            fitting = wording.ended_briefly(request) if more else text
            await self._channel.edit(person, shown.ref or "", fitting)
        except ChannelError as error:
            if not error.message_rejected:  # Rejected: it says this already, or was deleted.
                raise
        if self._store.approvals.find(request.id) == request:
            self._outbox.mark_edited(self._kind, request.id)

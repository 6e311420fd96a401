"""Carrying one channel's messages in and out. Its failures cost no other channel."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing

import structlog
import trio

from pagr.gateway.channels.base import Channel, ChannelError
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Request, Shown, Text
from pagr.gateway.listener import Listener

_LONGEST_PAUSE_SECONDS = 30

log = structlog.get_logger()


class Courier:
    def __init__(self, context: Context, kind: str, channel: Channel) -> None:
        self.channel = channel
        self._context = context
        self._outbox = context.store.outbox
        self._kind = kind
        self._listener = Listener(context, kind)
        self._problems: dict[str, str] = {}
        # A reply can overtake the service's word that its prompt was sent.
        self._sending_prompt = trio.Lock()

    @property
    def problem(self) -> str | None:
        return next(iter(self._problems.values()), None)

    async def run(self) -> None:
        async with aclosing(self.channel), trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_trying, "receiving", self._receive)
            nursery.start_soon(self._keep_trying, "sending", self._send_next)

    async def _keep_trying(self, job: str, step: Callable[[], Awaitable[None]]) -> None:
        pause = 1.0
        while True:
            try:
                await step()
            except ChannelError as error:
                if self._problems.get(job) != str(error):
                    log.warning("channel trouble", channel=self._kind, job=job, cause=str(error))
                self._problems[job] = str(error)
                await trio.sleep(max(error.retry_after or pause, 0.1))
                pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
            else:
                self._problems.pop(job, None)
                pause = 1.0

    async def _receive(self) -> None:
        record = self._context.store.channels.find(self._kind)
        cursor = record.cursor if record else None
        messages, next_cursor = await self.channel.poll(cursor)
        if messages or next_cursor != cursor:
            async with self._sending_prompt:
                self._listener.hear(messages, next_cursor)

    async def _send_next(self) -> None:
        record, now_ms = self._context.store.channels.find(self._kind), self._context.now_ms()
        person = record.person if record else None
        if person and (note := self._outbox.next_note(self._kind)):
            await self._send_note(person, *note)
        elif person and (request := self._outbox.next_prompt(self._kind, now_ms)):
            async with self._sending_prompt:
                await self._send_prompt(person, request)
        elif person and (shown := self._outbox.next_stale(self._kind)):
            await self._show_outcome(person, shown)
        else:
            self._problems.pop("sending", None)
            due_ms = self._outbox.next_due_ms(self._kind, now_ms)
            # In short steps, since trio's clock stops while the machine sleeps.
            with trio.move_on_after(min((due_ms - now_ms) / 1000, 1) if due_ms else float("inf")):
                await self._context.outbox_changed.wait()

    async def _send_note(self, person: str, note_id: int, text: Text) -> None:
        try:
            await self.channel.send(person, text)
        except ChannelError as error:
            if error.message_rejected:
                self._outbox.drop_note(note_id)
            raise
        self._outbox.drop_note(note_id)

    async def _send_prompt(self, person: str, request: Request) -> None:
        text = wording.prompt(request)
        if self._outbox.was_tried(self._kind, request.id):
            text = (*wording.MAY_REPEAT, *text)
        # Marked first: after a crash here, the person may have read what we cannot prove was sent.
        self._outbox.mark_tried(self._kind, request.id)
        try:
            sent = await self.channel.send(person, text)
        except ChannelError as error:
            if not error.maybe_sent:
                self._outbox.mark_tried(self._kind, request.id, -1)
            if error.message_rejected:
                self._outbox.give_up(self._kind, request.id)
            raise
        now_ms = self._context.now_ms()
        self._outbox.mark_sent(self._kind, request.id, sent.ref, now_ms, sent.service_ms)

    async def _show_outcome(self, person: str, shown: Shown) -> None:
        request = shown.request
        try:
            await self.channel.edit(person, shown.ref or "", wording.prompt(request))
        except ChannelError as error:
            if not error.message_rejected:  # Rejected: it says this already, or was deleted.
                raise
        if self._context.store.approvals.find(request.id) == request:
            self._outbox.mark_fresh(self._kind, request.id)

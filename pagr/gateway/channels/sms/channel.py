"""SMS through Twilio, by polling. A webhook, where there is one, makes the next poll come now."""

import math
from collections.abc import Mapping, Sequence

import trio

from actors.wakeup import Wakeup
from events.text import utf16_length
from pagr.gateway.channels.base import Channel, ChannelError, Heard, Outgoing, Sent, Traits
from pagr.gateway.channels.sms.api import Api, TwilioConfig, TwilioMessage
from pagr.gateway.channels.sms.deliveries import Deliveries
from pagr.gateway.channels.sms.inbox import TwilioInbox
from pagr.gateway.conversation.model import Inbound, Text
from pagr.gateway.conversation.wording import MAY_REPEAT

__all__ = ["Twilio", "TwilioConfig"]

_MAX_UNITS = 640  # Ten UCS-2 segments. Twilio takes 1600, but carriers refuse far less.
# Seconds between polls, by how long ago the last text went either way.
_GAPS = ((120, 1), (3600, 3), (math.inf, 15))
_SLOWER_WITH_WEBHOOK = 4
_HURRIED_GAP_SECONDS = 0.25
_GLANCE_SECONDS = 3
_DATE_STEP_SECONDS = 1


class Twilio(Channel):
    def __init__(self, config: TwilioConfig) -> None:
        self.config = config
        self.traits = Traits(
            utf16_length, _MAX_UNITS, 1 / config.per_second, sender_can_be_forged=True
        )
        self.api = Api(config)
        self._inbox = TwilioInbox(self.api)
        self._deliveries = Deliveries(self.api)
        self._news = Wakeup()
        self._active_at: float | None = None
        self._polled_at = -math.inf

    async def aclose(self) -> None:
        await self.api.aclose()

    async def send(self, person: str, message: Outgoing) -> Sent:
        await self._let_replies_age()
        self._stir()  # Before the call, since one that fails may still have sent it.
        created = await self.api.create(person, _body(message.text), message.life_seconds)
        return self._sent(created, message)

    async def find_sent(self, person: str, message: Outgoing, seconds: float) -> Sent | None:
        bodies = [_body(text).strip() for text in (message.text, (*MAY_REPEAT, *message.text))]
        found = await self._deliveries.find(person, bodies, seconds)
        return self._sent(found, message) if found else None

    async def poll(self, cursor: str | None) -> Heard:
        if self._active_at is None:
            self._stir()
        while trio.current_time() < (turn := self._polled_at + self._gap()):
            with trio.move_on_at(turn):
                await self._news.wait()
        self._polled_at = trio.current_time()
        texts, cursor = await self._inbox.read(cursor)
        if texts:
            self._stir()
        # Always after a reply, which must not approve a prompt that is known to have lost a part.
        if texts or self._deliveries.is_due:
            return Heard(texts, cursor, *await self._deliveries.check())
        return Heard(texts, cursor)

    async def acknowledge(self, messages: Sequence[Inbound]) -> None:
        self._inbox.mark_read(messages)

    def take_webhook(self, fields: Mapping[str, str]) -> None:
        """Only once its signature has been checked."""
        if self._inbox.announce(fields):
            self._stir()

    async def _let_replies_age(self) -> None:
        """Dates are to the second, so an unread "yes" could pass for a reply to the next text."""
        is_clear = False
        with trio.move_on_after(_GLANCE_SECONDS):
            try:
                is_clear = not await self._inbox.has_unread()
            except ChannelError:
                is_clear = False
        if not is_clear:
            await trio.sleep(_DATE_STEP_SECONDS)

    def _sent(self, record: TwilioMessage, message: Outgoing) -> Sent:
        self._deliveries.watch(record.sid, message.life_seconds)
        return Sent(record.sid, max(record.dates_ms, default=self.api.service_ms()))

    def _stir(self) -> None:
        self._active_at = trio.current_time()
        self._news.notify()

    def _gap(self) -> float:
        if self._inbox.has_more:
            return _HURRIED_GAP_SECONDS
        quiet = trio.current_time() - (self._active_at or 0)
        gap = next(gap for limit, gap in _GAPS if quiet < limit)
        return gap * _SLOWER_WITH_WEBHOOK if self.config.webhook else gap


def _body(text: Text) -> str:
    return "".join(span.text for span in text)

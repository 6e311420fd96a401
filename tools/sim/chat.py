"""A messaging service that loses, repeats, delays and so reorders texts in both directions."""

import re
from collections.abc import Awaitable, Callable
from itertools import count

import trio

from actors.wakeup import Wakeup
from pagr.gateway.channels.base import Channel, ChannelError, Heard, Outgoing, Sent, Traits
from pagr.gateway.conversation.model import Inbound, Text
from tools.sim.stage import Life, Stage
from tools.sim.trace import CALL_NAME, Call, Message, Reply

PERSON = "the-owner"

_LONGEST_DELAY_SECONDS = 80
_FACTS = re.compile(r"^#(\d+) · (?:Tier|Question|Plan)", re.MULTILINE)


class Chat:
    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.on_text: Callable[[str, Message], Awaitable[None]]
        self.inbound: list[Inbound] = []
        self.buttons: dict[str, dict[str, str]] = {}
        self.arrived = Wakeup()
        self._ids = count()

    def date_ms(self) -> int:
        return self.stage.time.epoch_ms() // 1000 * 1000

    def to_person(self, text: str, buttons: dict[str, str]) -> tuple[str, Message]:
        trace, named = self.stage.trace, CALL_NAME.search(text)
        call, part = (trace.calls[int(named[1])], int(named[2] or 0)) if named else (None, 0)
        facts = _FACTS.search(text)
        message = Message(text, call, facts[1] if facts else None, part)
        ref = str(len(trace.messages))
        self.buttons[ref] = buttons
        trace.messages.append(message)
        if not self.stage.chance.strikes("drop text"):
            self.stage.nursery.start_soon(self._show, ref, message)
        return ref, message

    def from_person(self, meant_for: Call | None, text: str, reply_to: str | None = None) -> None:
        self.stage.trace.replies.append(Reply(self.stage.time.now(), text, meant_for))
        self._post(text, reply_to, None)

    def press(self, meant_for: Call, ref: str, label: str) -> None:
        self.stage.trace.replies.append(Reply(self.stage.time.now(), f"[{label}]", meant_for))
        self._post("", None, self.buttons[ref][label])

    def _post(self, text: str, reply_to: str | None, button: str | None) -> None:
        position = next(self._ids)
        inbound = Inbound(str(position), PERSON, text, self.date_ms(), reply_to, position, button)
        if not self.stage.chance.strikes("drop text"):
            for _ in range(1 + self.stage.chance.strikes("duplicate text")):
                self.stage.nursery.start_soon(self._queue, inbound)

    async def _show(self, ref: str, message: Message) -> None:
        await self._travel()
        await self.on_text(ref, message)

    async def _queue(self, inbound: Inbound) -> None:
        await self._travel()
        self.inbound.append(inbound)
        self.arrived.notify()
        self.stage.chance.tempt()

    async def _travel(self) -> None:
        if self.stage.chance.strikes("delay text"):
            await trio.sleep(_LONGEST_DELAY_SECONDS * self.stage.chance.random() ** 3)


class ChatChannel(Channel):
    """One gateway's client of the service."""

    def __init__(self, chat: Chat, gateway: Life) -> None:
        self._chat = chat
        self._chance = chat.stage.chance
        self._gateway = gateway
        self.traits = Traits(len, 4096, 0.05, has_styles=True, has_buttons=True, can_edit=True)

    async def send(self, person: str, message: Outgoing) -> Sent:
        await self._request()
        ref, shown = self._chat.to_person(_flatten(message.text), dict(message.buttons))
        sent = Sent(ref, self._chat.date_ms())
        await trio.sleep(0.05)
        if self._chance.strikes("unconfirmed text"):
            raise ChannelError("timed out", maybe_sent=True)
        shown.acknowledged = self._gateway.alive
        return sent

    async def edit(self, person: str, ref: str, text: Text) -> None:
        await self._request()
        self._chat.stage.trace.messages[int(ref)].text = _flatten(text)

    async def poll(self, cursor: str | None) -> Heard:
        inbound, start = self._chat.inbound, int(cursor or 0)
        await self._chat.arrived.until(lambda: len(inbound) > start)
        await trio.lowlevel.checkpoint()
        return Heard(inbound[start:], str(len(inbound)))

    async def _request(self) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        if self._chance.strikes("refuse text"):
            raise ChannelError("too many requests", retry_after=self._chance.choice((None, 3)))


def _flatten(text: Text) -> str:
    return "".join(span.text for span in text)

"""Which of the messages on ntfy's topics are the person's answers. None names its sender."""

import re
from typing import NamedTuple, Self

from pagr.gateway.channels.base import Heard, Sent
from pagr.gateway.channels.ntfy.api import NtfyApi, NtfyConfig
from pagr.gateway.channels.ntfy.stream import Event, Subscription
from pagr.gateway.channels.pace import Pace
from pagr.gateway.conversation.model import Inbound

PERSON = "subscriber"
SILENCE_SECONDS = 100  # Two of the server's keep-alives, 45 s apart, have not come.

_OVERLAP_SECONDS = 10  # A message is dated a little before it is streamed or cached.
_REQUESTS_TO_CONNECT = 3
_UNTRUSTED = -1
_TOKEN = re.compile(r"[\w.-]{1,64}", re.ASCII)
_NOW_WRITABLE = (
    "anyone may now write to the ntfy topic, so typed replies are ignored;"
    " protect it, or run `pagr channel add ntfy` again"
)
EXPOSED = (
    "anyone who guesses the ntfy topic's short name may now read it, so it is not used;"
    " protect it, or run `pagr channel add ntfy` again"
)


class _Cursor(NamedTuple):
    """Server times. An id would not do: one that has left the cache replays all of it."""

    read_to: int = 0
    taps_from: int = 0  # What came while a topic was exposed stays untrusted once it is mended.
    typed_from: int = 0

    @classmethod
    def read(cls, text: str | None) -> Self:
        return cls(*map(int, (text or "").split()))

    def __str__(self) -> str:
        return " ".join(map(str, self))


class NtfyInbox:
    def __init__(self, config: NtfyConfig, api: NtfyApi) -> None:
        self._config = config
        self._api = api
        self._connecting = Pace(_REQUESTS_TO_CONNECT / config.per_second, burst=4)
        self._stream: Subscription | None = None
        self._cursor = _Cursor()
        self._trusts_typed = False
        # When each prompt was published, until the stream shows it. None while it is on its way.
        self._unechoed: dict[str, int | None] = {}
        self.is_exposed = False  # The topic's name is short, and strangers may now read it.

    async def poll(self, cursor: str | None) -> Heard:
        if self._stream is None or _Cursor.read(cursor) != self._cursor:
            await self.aclose()
            self._cursor = _Cursor.read(cursor)
            self._stream = await self._connect()
        events = None
        try:
            events = await self._stream.read()
        finally:
            if events is None:
                await self.aclose()
        heard = [inbound for event in events or () if (inbound := self._take(event))]
        return Heard(heard, str(self._cursor), sending_problem=self._problem())

    def expect_prompt(self, sequence_id: str) -> None:
        self._unechoed[sequence_id] = None

    def note_published(self, sequence_id: str, sent: Sent | None) -> None:
        if sent is None:
            self._unechoed.pop(sequence_id, None)
        elif sequence_id in self._unechoed:
            self._unechoed[sequence_id] = sent.service_ms // 1000

    async def aclose(self) -> None:
        stream, self._stream = self._stream, None
        if stream:
            await stream.aclose()

    async def _connect(self) -> Subscription:
        """A server's rules can change, and it usually restarts when they do."""
        config, api = self._config, self._api
        await self._connecting.ready()
        self._connecting.spend()
        self._trusts_typed = config.write_protected and not await api.may_write(
            config.topic, as_stranger=True
        )
        self.is_exposed = config.is_guessable and await api.may_read(config.topic, as_stranger=True)
        topics = [config.tap_topic, *[config.topic] * self._trusts_typed]
        read_to = self._cursor.read_to
        since = str(max(read_to - _OVERLAP_SECONDS, 1)) if read_to else "all"
        return Subscription(await api.subscribe(topics, since, SILENCE_SECONDS))

    def _take(self, event: Event) -> Inbound | None:
        cursor = self._cursor
        if event.event == "open":  # It comes before the backlog, so it must not move `read_to`.
            self._cursor = cursor._replace(
                taps_from=_trusted_from(cursor.taps_from, not self.is_exposed, event.time),
                typed_from=_trusted_from(cursor.typed_from, self._trusts_typed, event.time),
            )
        self._strike_off(event)
        if event.event != "message":
            return None
        self._cursor = cursor._replace(read_to=event.time)
        text, service_ms = event.message, event.time * 1000
        is_tap = event.topic == self._config.tap_topic and _TOKEN.fullmatch(text)
        if is_tap and not self.is_exposed and _UNTRUSTED < cursor.taps_from <= event.time:
            return Inbound(event.id, PERSON, "", service_ms, button=text)
        is_typed = event.topic == self._config.topic and _is_bare_text(event)
        if is_typed and self._trusts_typed and _UNTRUSTED < cursor.typed_from <= event.time:
            # Dates are to the second, and only the stream's order says that this came first.
            is_early = any(time in (None, event.time) for time in self._unechoed.values())
            return Inbound(event.id, PERSON, text, service_ms - is_early)
        return None

    def _strike_off(self, event: Event) -> None:
        for sequence_id, time in list(self._unechoed.items()):
            is_stale = time is not None and event.event != "open" and time < event.time
            if is_stale or sequence_id == event.sequence_id:
                del self._unechoed[sequence_id]

    def _problem(self) -> str | None:
        if self.is_exposed:
            return EXPOSED
        return _NOW_WRITABLE if self._config.write_protected and not self._trusts_typed else None


def _trusted_from(earlier: int, is_trusted: bool, now: int) -> int:
    if not is_trusted:
        return _UNTRUSTED
    return now + 1 if earlier == _UNTRUSTED else earlier


def _is_bare_text(event: Event) -> bool:
    """All that Pagr sends has a sequence id, and a script's "ok" often has a title."""
    extras = (event.title, event.encoding, event.tags, event.actions, event.attachment)
    return event.sequence_id in ("", event.id) and not any(extras)

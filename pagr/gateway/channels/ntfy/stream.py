"""Reading an ntfy subscription: one JSON object a line, from people who may be anyone."""

from contextlib import suppress

import httpx
import trio
from msgspec import Raw, Struct

from pagr.gateway.channels.base import ChannelError
from pagr.net.decoding import UnixSeconds, decode, without_controls

_LONGEST_LINE = 32_768  # A message of 4096 bytes, every one escaped, and its fields.


class Event(Struct):
    id: str
    time: UnixSeconds
    event: str
    topic: str = ""
    message: str = ""
    sequence_id: str = ""
    title: str = ""
    encoding: str = ""
    tags: Raw = Raw()
    actions: Raw = Raw()
    attachment: Raw = Raw()

    def __post_init__(self) -> None:
        self.message = without_controls(self.message)


class Lines:
    """Drops a line that is too long, so that junk can neither fill memory nor block the rest."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = (self._unfinished + chunk).split(b"\n")
        self._unfinished = rest[: _LONGEST_LINE + 1]
        return [line for line in lines if len(line) <= _LONGEST_LINE]


class Subscription:
    def __init__(self, response: httpx.Response) -> None:
        self._response = response
        self._chunks = response.aiter_raw()
        self._lines = Lines()
        self._has_spoken = False

    async def read(self) -> list[Event] | None:
        """None once it has ended or gone silent, as every long connection does in time."""
        with suppress(httpx.HTTPError):
            while (chunk := await anext(self._chunks, None)) is not None:
                lines = self._lines.feed(chunk)
                if events := [event for line in lines if (event := decode(line, Event))]:
                    self._has_spoken = True
                    return events
        if not self._has_spoken:
            raise ChannelError("ntfy's stream brings nothing; a proxy may be holding it back")
        return None

    async def aclose(self) -> None:
        with trio.move_on_after(2, shield=True):
            await self._response.aclose()

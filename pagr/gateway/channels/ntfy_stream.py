"""Reading an ntfy subscription: one JSON object a line, from people who may be anyone."""

from contextlib import suppress

import httpx
import msgspec
import trio
from msgspec import Raw, Struct

from pagr.gateway.channels.base import ChannelError

_LONGEST_LINE = 32_768  # A message of 4096 bytes, every one escaped, and its fields.


class Event(Struct):
    id: str
    time: int
    event: str
    topic: str = ""
    message: str = ""
    sequence_id: str = ""
    title: str = ""
    encoding: str = ""
    tags: Raw = Raw()
    actions: Raw = Raw()
    attachment: Raw = Raw()


class Lines:
    """Drops a line that is too long, so that junk can neither fill memory nor block the rest."""

    def __init__(self) -> None:
        self._unfinished = b""

    def feed(self, chunk: bytes) -> list[bytes]:
        *lines, rest = (self._unfinished + chunk).split(b"\n")
        self._unfinished = rest[: _LONGEST_LINE + 1]
        return [line for line in lines if len(line) <= _LONGEST_LINE]


class Stream:
    def __init__(self, response: httpx.Response) -> None:
        self._response = response
        self._chunks = response.aiter_raw()
        self._lines = Lines()
        self._has_spoken = False

    async def read(self) -> list[Event] | None:
        """None once it has ended or gone silent, as every long connection does in time."""
        with suppress(httpx.HTTPError):
            while (chunk := await anext(self._chunks, None)) is not None:
                if events := [event for line in self._lines.feed(chunk) if (event := _read(line))]:
                    self._has_spoken = True
                    return events
        if not self._has_spoken:
            raise ChannelError("ntfy's stream brings nothing; a proxy may be holding it back")
        return None

    async def aclose(self) -> None:
        with trio.move_on_after(2, shield=True):
            await self._response.aclose()


def _read(line: bytes) -> Event | None:
    try:
        return msgspec.json.decode(line, type=Event)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        return None

"""Reading the lines that an agent's process writes."""

import trio

MAX_LINE_BYTES = 32 << 20  # A line can hold a whole file or image.


class Disconnected(Exception):
    """The agent's end has gone, or can no longer be followed."""


class LineTooLong(Disconnected):
    pass


class LineReader:
    def __init__(self, stream: trio.abc.ReceiveStream) -> None:
        self._stream = stream
        self._unread = bytearray()

    async def receive(self) -> bytes:
        searched = 0
        while (end := self._unread.find(b"\n", searched)) < 0:
            searched = len(self._unread)
            if searched > MAX_LINE_BYTES:
                raise LineTooLong(f"it sent a message of over {MAX_LINE_BYTES >> 20} MiB")
            if not (data := await self._stream.receive_some()):
                raise Disconnected("it exited")
            self._unread += data
        line = bytes(self._unread[:end])
        del self._unread[: end + 1]
        await trio.lowlevel.checkpoint()
        return line

"""A memory channel that carries only encoded bytes, so that no two actors share an object."""

from functools import cache
from typing import Any, Generic, TypeVar

import msgspec
import trio

M = TypeVar("M")

encode = msgspec.msgpack.Encoder().encode


@cache
def _decoder(shape: Any) -> msgspec.msgpack.Decoder[Any]:
    return msgspec.msgpack.Decoder(shape)


class Mailbox(Generic[M]):
    def __init__(self, shape: Any, capacity: float) -> None:
        self._sender, self._receiver = trio.open_memory_channel[bytes](capacity)
        self._decoder: msgspec.msgpack.Decoder[M] = _decoder(shape)

    async def send(self, message: M) -> None:
        """Unlike trio's own, it lets other tasks run only if it has to wait for room."""
        await trio.lowlevel.checkpoint_if_cancelled()
        data = encode(message)
        try:
            self._sender.send_nowait(data)
        except trio.WouldBlock:
            await self._sender.send(data)

    async def send_encoded(self, message: bytes) -> None:
        await self._sender.send(message)

    def post(self, message: M) -> None:
        """Send without waiting. Only for a mailbox whose senders bound themselves."""
        self._sender.send_nowait(encode(message))

    async def receive(self) -> M:
        return self._decoder.decode(await self._receiver.receive())

    async def receive_batch(self, most: int) -> list[M]:
        """Wait for one message, then take whatever else is already queued."""
        messages = [await self.receive()]
        try:
            while len(messages) < most:
                messages.append(self._decoder.decode(self._receiver.receive_nowait()))
        except trio.WouldBlock:
            pass
        return messages

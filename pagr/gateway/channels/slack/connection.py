"""One Socket Mode connection, from its hello until it closes or goes silent."""

import ssl
from collections.abc import Callable
from contextlib import suppress

import msgspec
import trio
from trio_websocket import ConnectionClosed, WebSocketConnection

from pagr.gateway.channels.base import ChannelError, Inbound
from pagr.gateway.channels.slack.envelopes import Frame, inbound_of
from pagr.net.decoding import decode
from pagr.net.websocket import SocketTrouble, open_websocket

PING_SECONDS: float = 10
PONG_SECONDS: float = 10
PRESS_SECONDS: float = 2  # Slack waits 3 s for an acknowledgement.

_OPENING_SECONDS = 15
_PARTING_SECONDS = 3  # For what was on its way when another connection took over.
_MAX_FRAME_BYTES = 1 << 20
_TURNED_OFF = "Socket Mode is off for the Slack app; turn it on in the app's settings"

# Takes a message, and gives an event that is set once it is stored. None if there is no room.
Hold = Callable[[Inbound], trio.Event | None]


class Connection:
    def __init__(self, hold: Hold, on_change: Callable[[], None]) -> None:
        self.count = 0  # The app's connections, as Slack counted them in this one's hello.
        self.is_ending = False  # Slack has said that it will close it.
        self.is_closed = False
        self.failure: Exception | None = None  # None if it ended as any long connection does.
        self._hold = hold
        self._on_change = on_change
        self._greeted = trio.Event()
        self._life = trio.CancelScope()

    def retire(self) -> None:
        self._life.deadline = min(self._life.deadline, trio.current_time() + _PARTING_SECONDS)

    async def run(self, url: str, trust: ssl.SSLContext | None) -> None:
        try:
            async with open_websocket(url, trust, _OPENING_SECONDS, _MAX_FRAME_BYTES) as socket:
                with self._life:
                    async with trio.open_nursery() as tasks:
                        tasks.start_soon(self._keep_checking, socket)
                        await self._read(socket, tasks)
                        self._life.cancel()
            if not (self.count or self.failure):
                raise SocketTrouble("its socket gave no greeting")
        except SocketTrouble as trouble:
            self.failure = ChannelError(f"Slack cannot be reached: {trouble}", unreachable=True)
        except Exception as bug:  # The next poll raises it.
            self.failure = bug
        self.is_closed = True
        self._on_change()

    async def _keep_checking(self, socket: WebSocketConnection) -> None:
        """After a sleep or a change of network, a dead connection looks like a quiet one."""
        with suppress(ConnectionClosed, trio.TooSlowError):
            with trio.fail_after(_OPENING_SECONDS):
                await self._greeted.wait()
            while True:
                await trio.sleep(PING_SECONDS)
                with trio.fail_after(PONG_SECONDS):
                    await socket.ping()
        self._life.cancel()

    async def _read(self, socket: WebSocketConnection, tasks: trio.Nursery) -> None:
        with suppress(ConnectionClosed):
            while not self.failure:
                data = await socket.get_message()
                frame = decode(data.encode() if isinstance(data, str) else data, Frame) or Frame()
                if frame.envelope_id:
                    await self._take(socket, tasks, frame)
                elif frame.type == "hello":
                    self.count = max(frame.num_connections, 1)
                    self._greeted.set()
                elif frame.type == "disconnect" and frame.reason == "link_disabled":
                    self.failure = ChannelError(_TURNED_OFF, lasting=True)
                elif frame.type == "disconnect":
                    self.is_ending = True
                self._on_change()

    async def _take(self, socket: WebSocketConnection, tasks: trio.Nursery, frame: Frame) -> None:
        inbound = inbound_of(frame)
        if inbound is None:
            await _acknowledge(socket, frame)
        elif (stored := self._hold(inbound)) is not None:
            tasks.start_soon(_acknowledge_once_stored, socket, frame, inbound, stored)


async def _acknowledge_once_stored(
    socket: WebSocketConnection, frame: Frame, inbound: Inbound, stored: trio.Event
) -> None:
    """Slack sends a message again until it is acknowledged, so a crash before then loses nothing.

    It never repeats a press, and only tells the person that one failed. So that waits less long.
    """
    with trio.move_on_after(float("inf") if inbound.button is None else PRESS_SECONDS):
        await stored.wait()
    await _acknowledge(socket, frame)


async def _acknowledge(socket: WebSocketConnection, frame: Frame) -> None:
    with suppress(ConnectionClosed):
        await socket.send_message(msgspec.json.encode({"envelope_id": frame.envelope_id}).decode())

"""The one outbound WebSocket. It reconnects by itself, and no decision waits for it."""

from collections.abc import Callable
from contextlib import suppress

import structlog
import trio
from msgspec import Raw

from actors.ports import Clock, Dial, Entropy, InThread, Link, LinkClosed, inline
from actors.transport.uplink.commands import Commands
from actors.transport.uplink.handshake import SignInRefused, sign_in
from actors.transport.uplink.heads import HeadReports, LogEnd
from actors.transport.uplink.pairing import Pairing, PairingStore
from actors.transport.uplink.unsent import UnsentReports
from events.errors import PagrError
from events.moments import to_iso
from events.wire import frames
from events.wire.reports import Hello, report

_FIRST_RETRY_SECONDS = 1
_LONGEST_RETRY_SECONDS = 60
_REPLACED_SECONDS = 300
_DISOWNING = ("revoked", "bad_signature")
_FINAL_REFUSALS = (*_DISOWNING, "device_mismatch", "protocol_version")
_COMMANDS_AT_ONCE = 64
_COMPARING_SECONDS = 1  # After that the reports go ahead, and a later one brings the head.

log = structlog.get_logger()


class Uplink:
    def __init__(
        self,
        dial: Dial,
        pairings: PairingStore,
        commands: Commands,
        unsent: UnsentReports,
        hello: Callable[[], Hello],
        clock: Clock,
        entropy: Entropy,
        on_disowned: Callable[[bool], None] = lambda is_disowned: None,
        in_thread: InThread = inline,
        log_end: LogEnd | None = None,
    ) -> None:
        """`on_disowned` hears, after each attempt, whether the gateway disowned this machine."""
        self.connected = False
        self.problem: str | None = None
        self._logged: str | None = None
        self._dial = dial
        self._pairings = pairings
        self._commands = commands
        self._unsent = unsent
        self._hello = hello
        self._log_end = log_end
        self._clock = clock
        self._entropy = entropy
        self._on_disowned = on_disowned
        self._in_thread = in_thread
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._command_slots = trio.Semaphore(_COMMANDS_AT_ONCE)
        self._nudged = trio.Event()
        self._attempt = trio.CancelScope()
        self._tried: tuple[str, str] | None = None

    def retry_now(self) -> None:
        """Also leaves a gateway that this machine is no longer paired with."""
        self._retry_seconds = _FIRST_RETRY_SECONDS
        self._nudged.set()
        self.problem = None  # Whoever asked wants to hear how the next attempt ends.
        with suppress(PagrError, OSError):  # The next attempt reports a file that is unreadable.
            if _whom(self._pairings.load()) != self._tried:
                self.connected = False
                self._attempt.cancel()

    async def run(self) -> None:
        # Commands outlive the link that brought them, so that a resend finds the real result.
        async with trio.open_nursery() as commands:
            while True:
                self._nudged = trio.Event()
                self._attempt = trio.CancelScope()
                try:
                    with self._attempt:
                        await self._connect(commands)
                    self.connected = False
                except (LinkClosed, SignInRefused, PagrError, OSError) as failure:
                    if str(failure) != self._logged:
                        log.info("no link to the gateway", cause=str(failure))
                    self.connected, self.problem, self._logged = False, str(failure), str(failure)
                    self._on_disowned(_refusal_in(failure) in _DISOWNING)
                    with trio.move_on_after(self._pause_after(failure)):
                        await self._nudged.wait()

    def _pause_after(self, failure: Exception) -> float:
        error = _refusal_in(failure)
        code = failure.code if isinstance(failure, LinkClosed) else None
        if error in _FINAL_REFUSALS or code == frames.CLOSE_TOO_OLD:
            return float("inf")
        if code == frames.CLOSE_REPLACED:
            return _REPLACED_SECONDS
        jitter = self._entropy.random_bytes(1)[0] / 255
        if error == "rate_limited":
            return _LONGEST_RETRY_SECONDS * (1 + jitter)
        pause = self._retry_seconds * (0.5 + jitter)
        self._retry_seconds = min(self._retry_seconds * 2, _LONGEST_RETRY_SECONDS)
        return pause

    async def _connect(self, commands: trio.Nursery) -> None:
        """Runs one link to its end, and always raises why it ended."""
        stored = self._pairings.load()
        self._tried = _whom(stored)
        if stored is None:
            raise LinkClosed("this machine is not paired with a gateway")
        with trio.move_on_after(frames.AUTH_SECONDS) as patience:
            async with self._dial(stored.gateway_url) as link:
                version = self._hello().bridge_version
                pairing = await sign_in(link, stored, version, self._entropy)
                if pairing.server_keys != stored.server_keys:
                    await self._in_thread(lambda: self._pairings.pin(pairing.server_keys))
                self.connected, self.problem, self._logged = True, None, None
                self._on_disowned(False)
                log.info("connected to the gateway")
                await self._converse(link, pairing, patience, commands)
        raise LinkClosed("the gateway fell silent")

    async def _converse(
        self, link: Link, pairing: Pairing, patience: trio.CancelScope, commands: trio.Nursery
    ) -> None:
        self._unsent.start_over(pairing.gateway_understands)
        try:
            async with trio.open_nursery() as nursery:
                heads = HeadReports()
                if self._log_end and frames.HEADS in pairing.gateway_understands:
                    nursery.start_soon(heads.compare, self._log_end, pairing.kept_head)
                else:
                    heads.compared.set()
                nursery.start_soon(self._tell, link, pairing.device_id, heads)
                nursery.start_soon(self._beat)
                await self._listen(link, pairing, patience, commands)
        except* LinkClosed as ended:
            closed = ended.exceptions[0]
        raise closed

    async def _listen(
        self, link: Link, pairing: Pairing, patience: trio.CancelScope, commands: trio.Nursery
    ) -> None:
        while True:
            patience.deadline = trio.current_time() + frames.SILENCE_SECONDS
            match frames.frame_for_bridge(await link.receive()):
                case frames.CommandFrame(envelope=envelope):
                    await self._command_slots.acquire()
                    commands.start_soon(self._obey, envelope, pairing)
                case frames.Ping():
                    await link.send(frames.encode_frame(frames.Pong()))
                case _:
                    log.warning("ignored a frame that fails the schema")
                    continue
            self._retry_seconds = _FIRST_RETRY_SECONDS  # Only a link that works resets the pace.

    async def _obey(self, envelope: Raw, pairing: Pairing) -> None:
        try:
            if ack := await self._commands.handle(envelope, pairing):
                self._unsent.add(ack)
        finally:
            self._command_slots.release()

    async def _beat(self) -> None:
        while True:
            await trio.sleep(frames.HEARTBEAT_SECONDS)
            self._unsent.add_heartbeat()

    async def _tell(self, link: Link, device_id: str, heads: HeadReports) -> None:
        with trio.move_on_after(_COMPARING_SECONDS):
            await heads.compared.wait()
        greeted = False
        while True:
            payload = self._unsent.take()
            if payload is None and not greeted:
                payload, greeted = self._hello(), True  # It follows what the gateway missed.
            if payload is None:
                await self._unsent.changed.wait()
                continue
            event_id, at = f"evt_{self._entropy.token(24)}", to_iso(self._clock.now().wall_ms)
            event = report(payload, event_id, device_id, at, heads.riding_on(payload))
            await link.send(frames.encode_frame(frames.EventFrame(event)))


def _refusal_in(failure: Exception) -> str | None:
    return failure.error if isinstance(failure, SignInRefused) else None


def _whom(pairing: Pairing | None) -> tuple[str, str] | None:
    return (pairing.device_id, pairing.gateway_url) if pairing else None

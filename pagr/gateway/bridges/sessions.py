"""The gateway's end of each bridge's WebSocket."""

import math
import sqlite3
from contextlib import suppress
from functools import partial

import structlog
import trio

from actors.ports import Link, LinkClosed
from events.signing import device_claim, gateway_claim, is_signed
from events.wire import frames
from events.wire.reports import Ack, Heartbeat, Hello, Report
from pagr.gateway.bridges.capacity import Capacity
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.bridges.heads import HeadKeeper
from pagr.gateway.bridges.orders import Orders
from pagr.gateway.bridges.reports import Reports
from pagr.gateway.context import Context
from pagr.gateway.store.patience import BRIEFLY, FOREVER, SideLine, StoreWakeup, patient_transaction

_PING_SECONDS = 15  # Also how long an unacknowledged command waits, twice at most, to be resent.
_GOING_AWAY = 1001

log = structlog.get_logger()


class _Session:
    def __init__(
        self, context: Context, notary: Notary, line: SideLine, link: Link, device_id: str
    ) -> None:
        self.orders = Orders(context, notary, device_id)
        self.wake = StoreWakeup(context.store)
        self.scope = trio.CancelScope()
        self.close_code = _GOING_AWAY
        self._store = context.store
        self._notary = notary
        self._line = line
        self._link = link
        self._device_id = device_id
        self._reports = Reports(context, device_id)
        self._heads = HeadKeeper(context, device_id)
        self._greeted = False
        self._now_ms = context.now_ms
        self._heard_ms = context.now_ms()

    async def run(self) -> None:
        with self.scope:
            async with trio.open_nursery() as nursery:
                nursery.start_soon(self._command)
                nursery.start_soon(self._ping)
                await self._listen()

    def end(self, close_code: int) -> None:
        self.close_code = close_code
        self.scope.cancel()

    def lost_ms(self) -> int:
        """A link that fell silent may have worked until the ping that got no answer."""
        return min(self._now_ms(), self._heard_ms + _PING_SECONDS * 1000)

    async def _listen(self) -> None:
        while True:
            self.scope.deadline = trio.current_time() + frames.SILENCE_SECONDS
            frame = frames.frame_for_gateway(await self._link.receive())
            await trio.lowlevel.checkpoint_if_cancelled()  # It may have just been revoked.
            self._heard_ms = self._now_ms()
            if isinstance(frame, frames.Pong):
                continue
            if not isinstance(frame, frames.EventFrame) or frame.event.device_id != self._device_id:
                log.warning("ignored a frame that fails the schema", device=self._device_id)
                continue
            if self._is_idle_beat(frame.event):
                continue
            self.scope.deadline = math.inf  # A wait for the database is not the bridge's silence.
            async with self._line.transaction():
                self._take(frame.event)

    def _is_idle_beat(self, report: Report) -> bool:
        """It needs no turn at the database, where thousands of them would hold up real reports."""
        is_beat = self._greeted and isinstance(report.payload, Heartbeat)
        return is_beat and not self._heads.is_news(report.head)

    def _take(self, report: Report) -> None:
        self._heads.take(report.head)
        payload = report.payload
        if isinstance(payload, Ack):
            self.orders.acknowledge(payload)
        elif not isinstance(payload, Heartbeat):
            self._reports.take(report)
        if isinstance(payload, Hello):
            self.orders.note_understood(payload.understands)
        # Once settings have gone out, the policy in a hello may be the one that they replaced.
        if isinstance(payload, Hello) and not self._greeted:
            self._reports.adopt_edited_policy(payload)
        self._greeted |= isinstance(payload, Ack | Hello | Heartbeat)
        self.wake.notify()  # A report can bring with it what was owed to the machine's former id.

    async def _command(self) -> None:
        await self.wake.until(lambda: self._greeted)
        while True:
            async with patient_transaction(self._store, FOREVER):  # A lapsed order is ended.
                bodies, wakes = self.orders.take_new(), self.wake.count
            for body in bodies:
                await self._link.send(self._notary.frame(body))
            if not bodies and self.wake.count == wakes:
                await self.wake.wait()

    async def _ping(self) -> None:
        """Each link keeps its own beat, or those that one pause held up would stay in a crowd."""
        due = trio.current_time()
        while True:
            waiting = self.orders.unacked()
            while due <= trio.current_time():
                due += _PING_SECONDS
            await trio.sleep_until(due)
            # The CLI may have saved settings unannounced.
            is_owed = self.orders.unacked() or self.orders.lacks_settings()
            self.orders.presume_lost(waiting)
            if is_owed:
                self.wake.notify()
            await self._link.send(frames.encode_frame(frames.Ping()))


class Bridges:
    def __init__(self, context: Context, open_files: int | None = None) -> None:
        self.notary = Notary(context)
        self._context = context
        self._capacity = Capacity(context, open_files)
        self._line = SideLine(context.store)
        self._sessions: dict[str, _Session] = {}

    async def serve(self, link: Link) -> None:
        """Returns when the link ends. What it raises is a storage fault, or a bug."""
        code = frames.CLOSE_AUTH_FAILED
        try:
            device_id = None
            with trio.move_on_after(frames.AUTH_SECONDS):
                device_id = await self._sign_in(link)
            if device_id:
                code = await self._run_session(link, device_id)
        except* LinkClosed:
            code = _GOING_AWAY
        finally:
            self._capacity.release(link)
        with suppress(LinkClosed), trio.move_on_after(1):
            await link.close(code)

    def disconnect_all(self) -> None:
        for session in self._sessions.values():
            session.scope.cancel()

    def revoke(self, device_id: str) -> None:
        with self._context.store.transaction():
            self._context.store.devices.revoke(device_id)
            Reports(self._context, device_id).withdraw_all()
        if session := self._sessions.get(device_id):
            end = partial(session.end, frames.CLOSE_AUTH_FAILED)
            self._context.store.connections.after_commit(end)

    async def push_settings(self) -> list[str]:
        """Wait until each connected bridge has answered the newest settings. Returns problems."""
        revision = self._context.store.owner.revision()
        for session in self._sessions.values():
            session.wake.notify()

        def is_behind(device_id: str) -> bool:
            session = self._sessions.get(device_id)
            answered = session.orders.settled_revision if session else revision
            return answered is None or answered < revision

        while behind := list(filter(is_behind, self._sessions)):
            for device_id in behind:  # In turn, or each one's answer would cost a look at all.
                while is_behind(device_id):
                    await self._context.devices_changed.wait()
        problems = (session.orders.settings_problem for session in self._sessions.values())
        return [problem for problem in problems if problem]

    async def _sign_in(self, link: Link) -> str | None:
        request = frames.frame_for_gateway(await link.receive())
        if not isinstance(request, frames.AuthRequest):
            await link.send(frames.encode_frame(frames.AuthResult(False, "invalid_frame")))
            return None
        nonce = self._context.entropy.token(64)
        await link.send(frames.encode_frame(frames.AuthChallenge(nonce)))
        response = frames.frame_for_gateway(await link.receive())
        error = self._fault_in(response, request.device_id, nonce)
        if not (error or await self._capacity.admit(link, request.device_id)):
            error = (
                "rate_limited"  # Every bridge knows this one, and tries again in a minute or two.
            )
        claim = gateway_claim(request.device_id, request.challenge or "")
        result = frames.AuthResult(
            ok=error is None,
            error=error,
            server_keys=None if error else self.notary.server_keys,
            proof=self.notary.sign(claim) if request.challenge else None,
            understands=() if error else frames.UNDERSTOOD,
            kept_head=None if error else self._context.store.heads.latest(request.device_id),
        )
        await link.send(frames.encode_frame(result))
        return None if error else request.device_id

    def _fault_in(self, response: object, device_id: str, nonce: str) -> str | None:
        device = self._context.store.devices.find(device_id)
        if not isinstance(response, frames.AuthResponse):
            return "invalid_frame"
        if response.device_id != device_id:
            return "device_mismatch"
        if response.nonce != nonce:
            return "nonce_mismatch"
        claim = device_claim(device_id, nonce)
        if device is None or not is_signed(device.public_key, claim, response.signature):
            return "bad_signature"
        if device.revoked:
            return "revoked"
        if response.protocol_version != frames.PROTOCOL_VERSION:
            return "protocol_version"
        return None

    async def _run_session(self, link: Link, device_id: str) -> int:
        devices = self._context.store.devices
        async with self._line.transaction():
            device = devices.find(device_id)
            if device is None or device.revoked:  # While it was being told that it was signed in.
                return frames.CLOSE_AUTH_FAILED
            devices.mark_seen(device_id, self._context.wall_ms())
            self._context.store.presences.change(device_id, leaving=None, lost_ms=None)
        if older := self._sessions.get(device_id):
            older.end(frames.CLOSE_REPLACED)
        session = _Session(self._context, self.notary, self._line, link, device_id)
        self._sessions[device_id] = session
        self._context.online[device_id] = session.wake
        self._context.link_changed_ms[device_id] = self._context.now_ms()
        self._context.note_presence_changed(device_id)
        log.info("bridge connected", device=device_id)
        try:
            await session.run()
        finally:
            if self._sessions.get(device_id) is session:
                del self._sessions[device_id], self._context.online[device_id]
                self._context.link_changed_ms[device_id] = session.lost_ms()
                self._context.note_presence_changed(device_id)
                self._context.requests_changed.notify()
                # Worth neither a wait for another program nor ending the gateway.
                with trio.move_on_after(BRIEFLY, shield=True), suppress(sqlite3.OperationalError):
                    async with patient_transaction(self._context.store, seconds=0):
                        devices.mark_seen(device_id, self._context.wall_ms())
        return session.close_code

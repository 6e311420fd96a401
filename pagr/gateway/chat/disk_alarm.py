"""Telling the person that the gateway's own disk is full, when nothing can be stored.

That it was told is kept by renaming and dating an empty file, which takes no room.
"""

import os
import shutil
import socket
import sqlite3
from collections.abc import AsyncIterator, Callable
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path

import structlog
import trio

from events.wire.reports import DISK_FULL
from pagr.gateway.channels.base import Channel, ChannelError, Outgoing
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording
from pagr.gateway.conversation.parts import first_only, fit
from pagr.gateway.store.channels import ChannelRecord
from pagr.gateway.store.patience import FOREVER, patient_transaction
from pagr.system.faults import is_lack_of_room, lack_of_room

_SENDING_SECONDS = 10
_RETRY_SECONDS = 2
_LOOK_SECONDS = 5
_ROOM_BYTES = 5 << 20  # More than the journal that a gateway frees by exiting.

log = structlog.get_logger()


class DiskAlarm:
    def __init__(
        self, context: Context, mark: Path, open_channel: Callable[[ChannelRecord], Channel]
    ) -> None:
        self._context = context
        self._store = context.store
        self._mark = mark
        self._open_channel = open_channel
        self._told_ms = 0
        with suppress(OSError):
            if mark.exists():
                self._told_ms = mark.stat().st_mtime_ns // 1_000_000
            else:
                self._set_mark(0)
        context.own_disk_is_full = bool(self._told_ms)

    def recall(self) -> None:
        """Before any reply is read, since an "ok" that has waited may be to the alarm."""
        context = self._context
        for kind in self._store.channels.linked() if self._told_ms else ():
            told_ms = self._told_ms + context.now_ms() - context.wall_ms()
            if told_ms > (self._store.asides.last_ms(kind, "notice") or 0):
                self._store.asides.note(kind, "notice", told_ms)

    async def run(self) -> None:
        context = self._context
        while True:
            await context.devices_changed.until(lambda: self._told_ms or self._bridge_is_full())
            await self._sound()
            async with patient_transaction(self._store, FOREVER):
                self.recall()
            was_well = await self._is_well()
            await trio.sleep(_LOOK_SECONDS)
            if self._told_ms and was_well and await self._is_well():
                await self._all_clear()

    @asynccontextmanager
    async def sounding_at_a_fault(self) -> AsyncIterator[None]:
        """If a full disk is what ends the gateway, these are its last words."""
        try:
            yield
        except Exception as fault:
            probed = await trio.to_thread.run_sync(lack_of_room, self._mark.parent)
            if probed or is_lack_of_room(fault):
                with suppress(sqlite3.Error):
                    await self._sound()
            raise

    async def _sound(self) -> None:
        """Marked first, and only sent if it could be: each restart would otherwise send another."""
        if self._told_ms:
            return
        records = [one for one in self._store.channels.all() if one.person and not one.opted_out]
        name, now_ms, reached = self._name(), self._context.wall_ms(), list[str]()
        # Shielded, since the same disk may end the gateway at any moment.
        with trio.move_on_after(_SENDING_SECONDS, shield=True):
            if not await self._keep(now_ms):
                return
            async with trio.open_nursery() as nursery:
                for record in records:
                    nursery.start_soon(self._send, record, name, reached)
        if records and not reached:
            with trio.CancelScope(shield=True):
                await self._keep(0)

    async def _send(self, record: ChannelRecord, name: str, reached: list[str]) -> None:
        try:
            async with aclosing(self._open_channel(record)) as channel:
                channel.attach(self._context)
                traits, whole = channel.traits, machine_wording.own_disk_full(name)
                text = first_only(fit(whole, traits.size, traits.max_size, traits.has_styles, ""))
                message = Outgoing(text, f"disk-{self._told_ms}", urgent=True)
                while True:
                    reached.append(record.kind)  # A send that is cut short may have arrived.
                    try:
                        await channel.send(record.person or "", message)
                        return
                    except ChannelError as error:
                        if error.maybe_sent:
                            return
                        reached.remove(record.kind)
                        await trio.sleep(error.retry_after or _RETRY_SECONDS)
        except Exception as error:  # One channel's fault must not silence the others.
            log.warning("no disk alarm", channel=record.kind, cause=type(error).__name__)

    async def _all_clear(self) -> None:
        context = self._context
        text = machine_wording.own_disk_free(self._name(), self._told_ms, context.wall_ms())
        async with patient_transaction(self._store, FOREVER):
            context.give_notice("disk", text)
        await self._keep(0)
        self._told_ms, context.own_disk_is_full = 0, False  # Even if the file could not be changed.

    async def _is_well(self) -> bool:
        own = self._store.devices.embedded()
        if (
            own
            and not own.revoked
            and (own.id not in self._context.online or self._bridge_is_full())
        ):
            return False
        return await trio.to_thread.run_sync(_has_room, self._mark.parent)

    def _bridge_is_full(self) -> bool:
        own = self._store.devices.embedded()
        return own is not None and self._store.presences.of(own.id).leaving == DISK_FULL

    def _name(self) -> str:
        own = self._store.devices.embedded()
        return own.name if own else socket.gethostname()

    async def _keep(self, told_ms: int) -> bool:
        try:
            await trio.to_thread.run_sync(self._set_mark, told_ms)
        except OSError:
            return False
        self._told_ms, self._context.own_disk_is_full = told_ms, bool(told_ms)
        return True

    def _set_mark(self, told_ms: int) -> None:
        spare = self._mark.with_suffix(".spare")
        if told_ms:
            spare.touch(0o600)
            os.utime(spare, ns=(told_ms * 1_000_000, told_ms * 1_000_000))
            spare.rename(self._mark)
        else:
            self._mark.unlink(missing_ok=True)
            spare.touch(0o600)


def _has_room(folder: Path) -> bool:
    with suppress(OSError):
        return shutil.disk_usage(folder).free >= _ROOM_BYTES and not lack_of_room(folder)
    return False

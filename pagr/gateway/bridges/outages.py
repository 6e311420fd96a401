"""Watching which machines can be reached, and telling the person what `presence` finds."""

import sys
from collections.abc import AsyncIterator, Iterable, Iterator
from contextlib import asynccontextmanager

import structlog
import trio
from msgspec.structs import replace

from events.wire.reports import DISK_FULL
from pagr.gateway.bridges import kept_orders, unconfirmed
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording, presence
from pagr.gateway.conversation.presence import Absence, News, Presence, Sighting
from pagr.gateway.store.devices import Device
from pagr.gateway.store.patience import FOREVER, patient_transaction
from pagr.system.faults import is_busy, is_storage_fault

_LOOK_SECONDS = 2
# After the gateway starts or wakes. A bridge can wait 90 s between two tries at connecting.
_GRACE_MS = 100_000
_AT_ONCE = 50  # Machines. When thousands come or go together, replies get their turns in between.

log = structlog.get_logger()


class Outages:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._looked_ms = self._awake_ms = context.now_ms()
        self._unconfirmed = unconfirmed.Unconfirmed(context)
        self._last_paired = 0
        self._own_had_work = False
        self._slept_from_ms: int | None = None

    async def run(self) -> None:
        """It looks by the clock, since only a gap between two looks shows that it slept."""
        while True:
            self._notice_sleep()
            try:
                await self._look()
            except Exception as error:
                if is_storage_fault(error):
                    raise
                if not is_busy(error):
                    log.exception("a look at the machines failed")
            await trio.sleep(_LOOK_SECONDS)

    def _notice_sleep(self) -> None:
        now_ms = self._context.now_ms()
        self._slept_from_ms = None
        if now_ms - self._looked_ms >= presence.ABSENT_MS + _LOOK_SECONDS * 1000:
            self._awake_ms = now_ms
            # By now its bridge may have said that what waited has expired.
            self._slept_from_ms = self._looked_ms if self._own_had_work else None

    async def _look(self) -> None:
        """It reads first, so that a look which finds nothing takes no lock."""
        context, devices = self._context, self._store.devices
        self._looked_ms = context.now_ms()
        for place, device_id in devices.paired_after(self._last_paired):
            self._last_paired, context.unsettled[device_id] = place, None
        own = devices.embedded()
        self._own_had_work = bool(own and not own.revoked and self._has_work(own))
        watched = list(context.unsettled)
        for start in range(0, len(watched), _AT_ONCE):
            if start:
                await trio.lowlevel.checkpoint()
            await self._look_at(watched[start : start + _AT_ONCE])
        if self._unconfirmed.has_news() or kept_orders.has_news(context):
            async with self._writing():
                kept_orders.follow_up(context)
                self._unconfirmed.follow_up()

    async def _look_at(self, device_ids: list[str]) -> None:
        moving = {one.id: one for one in self._paired(device_ids) if not self._is_settled(one)}
        for device_id in device_ids - moving.keys():
            del self._context.unsettled[device_id]
        if any(self._follow(one)[0] != self._store.presences.of(one.id) for one in moving.values()):
            async with self._writing():
                for device in self._paired(moving):
                    self._record(device, *self._follow(device))

    @asynccontextmanager
    async def _writing(self) -> AsyncIterator[None]:
        began = trio.current_time()
        async with patient_transaction(self._store, FOREVER):
            yield
        self._looked_ms += round((trio.current_time() - began) * 1000)  # A wait is no sleep.

    def _paired(self, device_ids: Iterable[str]) -> Iterator[Device]:
        found = map(self._store.devices.find, device_ids)
        return (device for device in found if device and not device.revoked)

    def _is_settled(self, device: Device) -> bool:
        """Whether time alone can bring no news of it. Our own shares our sleep and our disk."""
        if device.embedded:
            return False
        was = self._store.presences.of(device.id)
        seen = self._sight(device, was)._replace(may_blame=True)
        return presence.follow(was, seen, now_ms=sys.maxsize) == (was, None)

    def _follow(self, device: Device) -> tuple[Presence, News | None]:
        context, was = self._context, self._store.presences.of(device.id)
        if device.embedded and self._slept_from_ms is not None:
            was = presence.after_sleep(was, self._slept_from_ms)
        seen = self._sight(device, was)
        if device.embedded and (context.own_disk_is_full or was.leaving == DISK_FULL):
            lost_ms = None if seen.is_online else was.lost_ms or seen.since_ms
            return replace(was, lost_ms=lost_ms, outage=None), None  # The disk alarm tells it.
        return presence.follow(was, seen, context.now_ms())

    def _sight(self, device: Device, was: Presence) -> Sighting:
        context = self._context
        is_online = device.id in context.online
        since_ms = context.link_changed_ms.get(device.id, self._awake_ms)
        if device.embedded and is_online:
            since_ms = max(since_ms, self._awake_ms)
        # One that was reached since the gateway started or woke needs no time to find it again.
        may_blame = since_ms > self._awake_ms or context.now_ms() - self._awake_ms >= _GRACE_MS
        has_work = not is_online and self._has_work(device, was.lost_ms or since_ms)
        return Sighting(is_online, since_ms, has_work, may_blame)

    def _has_work(self, device: Device, at_ms: int | None = None) -> bool:
        """A bridge of the first release does not say, but its requests and runs show some."""
        store, at_ms = self._store, at_ms or self._context.now_ms()
        return (
            store.presences.of(device.id).working
            or store.approvals.any_pending(device.id, at_ms)
            or any(run.session.turn for run in store.runs.active(device.id))
        )

    def _record(self, device: Device, now: Presence, news: News | None) -> None:
        context = self._context
        self._store.presences.save(device.id, now)
        if news:
            wall_ms = context.wall_ms()
            text = machine_wording.news(device.name, news, wall_ms, wall_ms - context.now_ms())
            if news.what == "unreachable":
                answered = [request for _, request in unconfirmed.answers(context, device.id)]
                text = (*text, *machine_wording.answers_unconfirmed(answered))
            context.give_notice(device.id, text)


def absences(context: Context) -> list[Absence]:
    found, now_ms = [], context.now_ms()
    for device in context.store.devices.all():
        if device.id not in context.online:
            known = context.store.presences.of(device.id)
            lost_ms = known.lost_ms or context.link_changed_ms.get(device.id, now_ms)
            found.append(Absence(device.name, known.leaving, context.wall_ms() - now_ms + lost_ms))
    return found

"""Keeping the heads of each machine's log, so that a rewritten or shortened one shows.

A bridge chains each record to the last that it wrote, so along one link a head vouches for those
before it. Between two links the files may have changed, so the last head of each link stays.
"""

from collections.abc import Collection

from msgspec.structs import replace

from events.wire.heads import Acceptance, KeptHead, KeptHeads, LogHead, ReportedHead
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording

_EARLIER_KEPT = 32
_LOST_KEPT = 20  # The first ones. Later losses can then neither push them out nor text again.
_ACCEPTANCES_KEPT = 20


class HeadKeeper:
    """One link's."""

    def __init__(self, context: Context, device_id: str) -> None:
        self._context = context
        self._device_id = device_id
        self._seq = 0
        self._has_moved = False  # Whether the latest head is this link's own.

    def is_news(self, reported: ReportedHead | None) -> bool:
        return reported is not None and reported.seq > self._seq

    def take(self, reported: ReportedHead | None) -> None:
        if not (reported and self.is_news(reported)):
            return
        heads, self._seq = self._context.store.heads, reported.seq
        if self._has_moved:
            heads.save_latest(self._device_id, reported, self._context.wall_ms())
        elif heads.latest(self._device_id) != LogHead(reported.seq, reported.hash):
            self._take_first(reported)
            self._has_moved = True

    def _take_first(self, reported: ReportedHead) -> None:
        context, now_ms = self._context, self._context.wall_ms()
        kept = context.store.heads.of(self._device_id)
        earlier, has_room = list(kept.all), len(kept.lost) < _LOST_KEPT
        for place, one in enumerate(earlier):
            is_lacked = reported.lacks is not None and reported.lacks.head == one.head
            is_overtaken = one is kept.latest and one.seq >= reported.seq  # Whatever it says.
            if (is_lacked or is_overtaken) and one.lost_ms is None and has_room:
                earlier[place] = replace(one, lost_ms=now_ms)
                text = machine_wording.head_lost(_name(context, self._device_id), one, now_ms)
                context.give_notice(f"log {self._device_id}", text)
                context.devices_changed.notify()
        latest = KeptHead(reported.seq, reported.hash, now_ms)
        kept = replace(kept, latest=latest, earlier=_thinned(earlier, now_ms))
        context.store.heads.save(self._device_id, kept)


def accept_losses(context: Context, device_id: str, heads: Collection[LogHead]) -> None:
    """Gives up those heads. That it did so is kept, and texted."""
    kept, now_ms = context.store.heads.of(device_id), context.wall_ms()
    named = {one.head for one in heads}
    gone = [one for one in kept.all if one.head in named]
    if not gone:
        return
    furthest = max(gone, key=lambda one: one.seq)
    left = KeptHeads(
        latest=None if kept.latest in gone else kept.latest,
        earlier=tuple(one for one in kept.earlier if one not in gone),
        accepted=(*kept.accepted, Acceptance(now_ms, furthest))[-_ACCEPTANCES_KEPT:],
        times_accepted=kept.times_accepted + 1,
    )
    context.store.heads.save(device_id, left)
    text = machine_wording.loss_accepted(_name(context, device_id), furthest, now_ms)
    context.give_notice(f"log {device_id}", text)
    context.devices_changed.notify()


def _thinned(heads: list[KeptHead], now_ms: int) -> tuple[KeptHead, ...]:
    """The one to go came soonest after another, for its age. So a burst of links evicts its own."""

    def apart(place: int) -> float:
        gap = heads[place].at_ms - heads[place - 1].at_ms
        return abs(gap) / (abs(now_ms - heads[place].at_ms) + 1)

    while sum(one.lost_ms is None for one in heads) > _EARLIER_KEPT:
        spare = (place for place in range(1, len(heads)) if heads[place].lost_ms is None)
        del heads[min(spare, key=apart)]
    return tuple(heads)


def _name(context: Context, device_id: str) -> str:
    device = context.store.devices.find(device_id)
    return device.name if device else device_id

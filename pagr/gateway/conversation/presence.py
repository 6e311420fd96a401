"""When a machine's absence is worth a text, and when its return is."""

from typing import Literal, NamedTuple

from msgspec.structs import replace

from events.base import Value
from events.wire.reports import DISK_FULL, STOPPED

ABSENT_MS = 60_000
# How long a link must last before the machine is back, by how often it has lately been.
# Until then the person has been warned already, so a link that flaps is one outage.
_STEADY_MS = (10_000, 60_000, 600_000)
_LATELY_MS = 3 * 3_600_000

Outage = Literal["unreachable", "disk_full", "slept"]


class Presence(Value, frozen=True):
    """It is stored as it is here. Times are by the gateway's clock."""

    working: bool = False  # As its bridge last said,
    leaving: str | None = None  # and why that was about to exit.
    lost_ms: int | None = None  # Since when it has had no link.
    outage: Outage | None = None  # One whose end the person is owed. "slept" is told only then.
    began_ms: int = 0
    returns: int = 0
    returned_ms: int = 0


class Sighting(NamedTuple):
    is_online: bool
    since_ms: int  # When its link began or was lost.
    has_work: bool
    may_blame: bool  # False while the gateway may be the one that was away.


class News(NamedTuple):
    what: Literal["unreachable", "disk_full", "back", "woke", "stopped"]
    began_ms: int
    ended_ms: int = 0


class Absence(NamedTuple):
    name: str
    leaving: str | None
    since_wall_ms: int


def follow(was: Presence, seen: Sighting, now_ms: int) -> tuple[Presence, News | None]:
    lost_ms = None if seen.is_online else was.lost_ms or seen.since_ms
    now = replace(was, lost_ms=lost_ms)
    is_warned = was.outage in ("unreachable", "disk_full")
    if was.leaving == STOPPED:
        return replace(now, outage=None), News("stopped", was.began_ms) if is_warned else None
    if was.leaving == DISK_FULL:
        began_ms = was.began_ms if was.outage else now_ms
        news = None if was.outage == "disk_full" else News("disk_full", began_ms)
        return replace(now, outage="disk_full", began_ms=began_ms), news
    if lost_ms is None:
        return _when_back(now, seen, now_ms)
    has_work = seen.has_work or was.outage == "slept"
    if is_warned or not (has_work and seen.may_blame) or now_ms - lost_ms < ABSENT_MS:
        return now, None
    return replace(now, outage="unreachable", began_ms=lost_ms), News("unreachable", lost_ms)


def after_sleep(was: Presence, began_ms: int) -> Presence:
    """The gateway slept with its own machine, and could say nothing."""
    return was if was.outage else replace(was, outage="slept", began_ms=began_ms)


def _when_back(was: Presence, seen: Sighting, now_ms: int) -> tuple[Presence, News | None]:
    returns = was.returns if now_ms - was.returned_ms < _LATELY_MS else 0
    if not was.outage or now_ms - seen.since_ms < _STEADY_MS[min(returns, len(_STEADY_MS) - 1)]:
        return was, None
    news = News("woke" if was.outage == "slept" else "back", was.began_ms, seen.since_ms)
    return replace(was, outage=None, returns=returns + 1, returned_ms=now_ms), news

"""Time as the ledger sees it, and as the log and the wire spell it."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache

from events.base import Value

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DIGITS = [f"{number:02}" for number in range(60)]


class Moment(Value, frozen=True):
    """Two clocks, since the wall clock can be stepped and uptime restarts with the machine."""

    wall_ms: int
    uptime_ms: int
    boot: str

    def after(self, seconds: float) -> "Moment":
        span = round(seconds * 1000)
        return Moment(self.wall_ms + span, self.uptime_ms + span, self.boot)

    def seconds_until(self, deadline: "Moment") -> float:
        """By whichever clock runs out first. A reboot leaves no time."""
        if self.boot != deadline.boot:
            return 0
        left = min(deadline.wall_ms - self.wall_ms, deadline.uptime_ms - self.uptime_ms)
        return max(left, 0) / 1000

    def reached(self, deadline: "Moment") -> bool:
        return self.seconds_until(deadline) == 0


def to_iso(wall_ms: int) -> str:
    hour = _hour_in_iso(wall_ms // 3_600_000)
    minute, second = _DIGITS[wall_ms // 60_000 % 60], _DIGITS[wall_ms // 1000 % 60]
    return f"{hour}:{minute}:{second}.{wall_ms % 1000:03}Z"


@lru_cache(16)
def _hour_in_iso(hours: int) -> str:
    return (_EPOCH + timedelta(hours=hours)).isoformat()[:13]


def from_iso(text: str) -> int:
    """Raises ValueError unless `text` is an ISO 8601 time with a zone."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError("the time has no zone")
    since = moment - _EPOCH
    return since.days * 86_400_000 + since.seconds * 1000 + since.microseconds // 1000

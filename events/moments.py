"""Time as the ledger sees it, and as the log and the wire spell it."""

from datetime import UTC, datetime, timedelta

from events.base import Value

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MILLISECOND = timedelta(milliseconds=1)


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
    return (_EPOCH + wall_ms * _MILLISECOND).isoformat(timespec="milliseconds")[:-6] + "Z"


def from_iso(text: str) -> int:
    """Raises ValueError unless `text` is an ISO 8601 time with a zone."""
    moment = datetime.fromisoformat(text)
    if moment.tzinfo is None:
        raise ValueError("the time has no zone")
    return (moment - _EPOCH) // _MILLISECOND

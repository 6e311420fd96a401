"""True time, and machines' clocks that disagree with it."""

from itertools import count

import trio

from actors.wakeup import Wakeup
from events.moments import Moment
from tools.sim.trace import Instant

_START_MS = 1_800_000_000_000


class Time:
    """A sleep passes in an instant, because trio's clock stops for it."""

    def __init__(self) -> None:
        self.jumped = Wakeup()
        self._slept = 0.0
        self._ticks = count()

    def seconds(self) -> float:
        return trio.current_time() + self._slept

    def epoch_ms(self) -> int:
        return _START_MS + int(self.seconds() * 1000)

    def now(self) -> Instant:
        return Instant(next(self._ticks), self.seconds())

    def sleep_machine(self, seconds: float) -> None:
        self._slept += seconds
        self.jumped.notify()


class MachineClock:
    def __init__(self, time: Time) -> None:
        self._time = time
        self._error_ms = 0
        self._boots = (f"boot-{number}" for number in count())
        self._boot = next(self._boots)
        self._booted_ms = _START_MS

    def now(self) -> Moment:
        true_ms = self._time.epoch_ms()
        return Moment(true_ms + self._error_ms, true_ms - self._booted_ms, self._boot)

    def set_error(self, seconds: float) -> None:
        self._error_ms = round(seconds * 1000)
        self._time.jumped.notify()

    def reboot(self) -> None:
        self._boot = next(self._boots)
        self._booted_ms = self._time.epoch_ms()

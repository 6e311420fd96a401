"""The machine's clocks."""

import subprocess
import sys
import time
from pathlib import Path

from events.moments import Moment

if sys.platform == "darwin":
    _COUNTS_SLEEP = time.CLOCK_MONOTONIC

    def _boot_id() -> str:
        command = ["/usr/sbin/sysctl", "-n", "kern.bootsessionuuid"]
        return subprocess.check_output(command, text=True).strip()
else:
    _COUNTS_SLEEP = time.CLOCK_BOOTTIME

    def _boot_id() -> str:
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()


class SystemClock:
    def __init__(self) -> None:
        self._boot = _boot_id()

    def now(self) -> Moment:
        uptime_ms = time.clock_gettime_ns(_COUNTS_SLEEP) // 1_000_000
        return Moment(wall_ms(), uptime_ms, self._boot)


def wall_ms() -> int:
    return time.time_ns() // 1_000_000

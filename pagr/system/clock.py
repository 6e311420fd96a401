"""The machine's clocks."""

import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from events.errors import PagrError
from events.moments import Moment

_SYSCTL = "/usr/sbin/sysctl"

if sys.platform == "darwin":
    _COUNTS_SLEEP = time.CLOCK_MONOTONIC

    def _boot_id() -> str:
        command = [_SYSCTL, "-n", "kern.bootsessionuuid"]
        with suppress(OSError, subprocess.CalledProcessError):
            # An empty id would make every boot look like the same one.
            if boot := subprocess.check_output(command, text=True, stderr=subprocess.PIPE).strip():
                return boot
        raise PagrError(
            f"`{' '.join(command)}` gave no answer, and deadlines depend on it.",
            "Run Pagr outside any sandbox, in an ordinary terminal.",
        )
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

"""Making one seed give one schedule. trio's private names appear only here."""

from collections.abc import Awaitable, Callable
from typing import TypeVar
from unittest.mock import patch

import trio
import trio._core._run as scheduler
import trio.testing
from structlog.testing import capture_logs

T = TypeVar("T")


def run_seeded(seed: int, main: Callable[[], Awaitable[T]]) -> T:
    """`main` must use no thread and no real socket: the clock jumps whenever all tasks wait."""
    scheduler._r.seed(seed)
    with patch.object(scheduler, "_ALLOW_DETERMINISTIC_SCHEDULING", True), capture_logs():
        return trio.run(main, clock=trio.testing.MockClock(autojump_threshold=0))

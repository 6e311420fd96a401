"""How long a waiting hook is told to wait."""

from types import SimpleNamespace

import pytest

from actors.transport.waiting.waiters import Waiters
from events.book import Book
from events.moments import Moment

DEADLINE = Moment(wall_ms=1_030_000, uptime_ms=40_000, boot="one")


@pytest.mark.parametrize(
    ("now", "seconds"),
    [
        (Moment(1_000_000, 10_000, "one"), 30),
        (Moment(9_000_000, 10_000, "one"), 30),  # A step forward may yet be undone.
        (Moment(1_000, 50_000, "one"), 0),
        (Moment(1_000_000, 10_000, "two"), 0),
    ],
)
def test_it_goes_by_uptime(now, seconds):
    waiters = Waiters(Book(), None, None, SimpleNamespace(now=lambda: now))
    assert waiters.seconds_left(SimpleNamespace(deadline=DEADLINE)) == seconds

import pytest

from events.errors import BadUsage
from events.moments import from_iso
from pagr.audit.summary import WaitTimes
from pagr.audit.times import parse_time

NOW = from_iso("2026-08-24T12:00:00Z")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2h", "2026-08-24T10:00:00Z"),
        ("1h30m", "2026-08-24T10:30:00Z"),
        ("1w", "2026-08-17T12:00:00Z"),
        ("2026-01-02T03:04:05+02:00", "2026-01-02T01:04:05Z"),
    ],
)
def test_ages_and_times(text, expected):
    assert parse_time(text, NOW) == from_iso(expected)


@pytest.mark.parametrize(
    ("text", "now", "expected"),
    [
        ("today", "2026-08-24T03:59:59Z", "2026-08-23T04:00:00Z"),
        ("Yesterday", "2026-08-24T04:00:00Z", "2026-08-23T04:00:00Z"),
        ("yesterday", "2026-03-09T04:30:00Z", "2026-03-08T05:00:00Z"),  # It had 23 hours,
        ("yesterday", "2026-11-02T05:30:00Z", "2026-11-01T04:00:00Z"),  # and this one 25.
        ("today", "2026-11-02T04:30:00Z", "2026-11-01T04:00:00Z"),
        ("2026-03-09", "2026-08-24T12:00:00Z", "2026-03-09T04:00:00Z"),
    ],
)
def test_a_day_begins_at_local_midnight(new_york, text, now, expected):
    assert parse_time(text, from_iso(now)) == from_iso(expected)


@pytest.mark.parametrize("text", ["", "2", "-2h", "2 years", "2026-13-01", "9" * 5000 + "d"])
def test_anything_else_is_a_usage_error(text):
    with pytest.raises(BadUsage):
        parse_time(text, NOW)


def test_percentiles_keep_three_figures():
    waits = WaitTimes()
    for step in range(1, 101):
        waits.add(step * 1234)
    assert (waits.percentile(50), waits.percentile(90), waits.longest) == (61_700, 111_000, 123_400)

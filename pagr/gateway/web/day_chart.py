"""Where each bar of the chart by day goes. The drawing is 100 units high."""

from collections.abc import Mapping
from datetime import date, timedelta
from typing import NamedTuple

from pagr.audit.figures import Day

# From the bottom up: each part's field of `Day`, and its words.
PARTS = {
    "answered": "Answered by you",
    "timed_out": "Timed out",
    "automatic": "Automatic",
    "other": "Other",
}
_FEWEST_PLACES = 7  # So that one day is a bar, and not a wall.


class Bar(NamedTuple):
    part: str
    x: float
    y: float
    height: float


class Chart(NamedTuple):
    first: date
    last: date
    most: int  # The requests of the busiest day.
    places: int
    bars: list[Bar]


def chart_of(days: Mapping[date, Day], first: date, last: date) -> Chart:
    """A day with no request keeps its place."""
    dates = [first + timedelta(step) for step in range((last - first).days + 1)]
    most = max((days[day].requests for day in dates if day in days), default=0)
    places = max(len(dates), _FEWEST_PLACES)
    bars = []
    for place, day in enumerate(dates):
        x, top = (place + 0.5) * places / len(dates) - 0.4, 100.0
        for part in PARTS if day in days else ():
            if height := 100 * getattr(days[day], part) / most:
                top -= height
                bars.append(Bar(part, round(x, 2), round(top, 2), round(height, 2)))
    return Chart(first, last, most, places, bars)

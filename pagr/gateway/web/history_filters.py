"""The filters of History, as its address carries them."""

import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, date, datetime, time, timedelta, tzinfo
from typing import NamedTuple
from urllib.parse import urlencode
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from events.errors import BadUsage
from events.projects import MAX_NAME_LENGTH
from pagr.gateway.store.history import INQUIRIES, Sought

MAX_SEARCH_LENGTH = 200
# By parameter, each value with its label.
CHIPS = {
    "tier": {"A": "Tier A", "B": "Tier B", "C": "Tier C", INQUIRIES: "Questions"},
    "outcome": {
        "allowed": "Allowed",
        "denied": "Denied",
        "timed_out": "Expired",
        "canceled": "Other",
    },
    "day": {"today": "Today", "yesterday": "Yesterday"},
}

_DAYS_AGO = {"today": 0, "yesterday": 1}


class Filters(NamedTuple):
    q: str = ""
    tier: str = ""
    outcome: str = ""
    project: str = ""
    day: str = ""

    def address(self, **changes: str) -> str:
        query = urlencode({k: v for k, v in (self._asdict() | changes).items() if v})
        return f"/history?{query}" if query else "/history"

    def date_in(self, zone: tzinfo, wall_ms: int) -> date | None:
        if self.day in _DAYS_AGO:
            today = datetime.fromtimestamp(wall_ms / 1000, zone).date()
            return today - timedelta(_DAYS_AGO[self.day])
        return date.fromisoformat(self.day) if self.day else None

    def sought(self, zone: tzinfo, wall_ms: int, ahead_ms: int) -> Sought:
        """`ahead_ms` is how far the wall clock is ahead of the gateway's."""
        span = None
        if day := self.date_in(zone, wall_ms):
            start, end = (datetime.combine(day + timedelta(n), time(), zone) for n in (0, 1))
            span = int(start.timestamp()) * 1000 - ahead_ms, int(end.timestamp()) * 1000 - ahead_ms
        return Sought(self.q, self.tier, self.outcome, self.project, span)


def read_filters(query: Mapping[str, str]) -> Filters:
    """Raises BadUsage."""
    filters = Filters(*(query.get(name, "") for name in Filters._fields))
    for name in ("tier", "outcome"):
        if query.get(name, "") not in ("", *CHIPS[name]):
            raise BadUsage(f"There is no such {name}.", f"Use one of: {', '.join(CHIPS[name])}.")
    if len(filters.q) > MAX_SEARCH_LENGTH:
        raise BadUsage("That search is too long.", f"Use up to {MAX_SEARCH_LENGTH} characters.")
    if len(filters.project) > MAX_NAME_LENGTH:
        raise BadUsage("No project has so long a name.", "Choose one from the list.")
    if filters.day not in ("", *_DAYS_AGO) and not _is_date(filters.day):
        raise BadUsage("There is no such day.", "Use today, yesterday or a date like 2026-01-31.")
    if query.get("before") and query.get("after"):
        raise BadUsage("That address asks for two pages.", "Use `before` or `after`, not both.")
    return filters._replace(q=filters.q.strip())


def read_zone(name: str) -> tzinfo:
    """UTC, unless this machine knows the zone that the browser named."""
    if re.fullmatch(r"[\w+-]{1,30}(/[\w+-]{1,30}){0,2}", name, re.ASCII):
        with suppress(ZoneInfoNotFoundError, ValueError, OSError):
            return ZoneInfo(name)
    return UTC


def _is_date(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text and date.fromisoformat(text) < date.max
    except ValueError:
        return False

"""Times as an auditor types and reads them. A forged log can hold any text or number as one."""

import re
from datetime import date, datetime, time, timedelta

from events.errors import BadUsage
from events.moments import from_iso, to_iso
from events.records import Record

_AGE = re.compile(r"(?:\d{1,9}[smhdw])+")
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}
_DAYS_AGO = {"today": 0, "yesterday": 1}
_NO_SUCH_TIME = (ValueError, OverflowError, OSError)


def parse_time(text: str, now_ms: int) -> int:
    """`today` or `yesterday`, an age such as `1h30m`, or an ISO 8601 date or time.

    A day begins at local midnight, and a time is local unless it has a zone.
    """
    if (days := _DAYS_AGO.get(text.lower())) is not None:
        # By the calendar, since a day on which the clocks change has 23 or 25 hours.
        day = date.fromtimestamp(now_ms // 1000) - timedelta(days)
        return round(datetime.combine(day, time()).timestamp() * 1000)
    if _AGE.fullmatch(text):
        spans = re.findall(r"(\d+)(\D)", text)
        return now_ms - 1000 * sum(int(count) * _UNIT_SECONDS[unit] for count, unit in spans)
    try:
        return round(datetime.fromisoformat(text).timestamp() * 1000)
    except _NO_SUCH_TIME:
        hint = "Give today, yesterday, an age such as 2h or 7d, or a time such as 2026-08-24T12:00."
        raise BadUsage(f'"{text}" is not a time.', hint) from None


def written_ms(record: Record) -> int | None:
    return read_ms(record.at)


def read_ms(iso: str) -> int | None:
    try:
        return from_iso(iso)
    except _NO_SUCH_TIME:
        return None


def iso_time(wall_ms: int) -> str | None:
    try:
        return to_iso(wall_ms)
    except _NO_SUCH_TIME:
        return None


def local_time(wall_ms: int | None) -> str:
    """Always 19 characters."""
    try:
        if wall_ms is not None:
            return datetime.fromtimestamp(wall_ms // 1000).isoformat(" ")
    except _NO_SUCH_TIME:
        pass
    return "????-??-?? ??:??:??"


def local_day(wall_ms: int) -> date | None:
    try:
        return date.fromtimestamp(wall_ms // 1000)
    except _NO_SUCH_TIME:
        return None


def duration(span_ms: int) -> str:
    if span_ms < 1000:
        return f"{span_ms} ms"
    if span_ms < 60_000:
        return f"{span_ms / 1000:.1f} s"
    if span_ms < 3_600_000:
        return f"{span_ms // 60_000} min {span_ms // 1000 % 60} s"
    return f"{span_ms // 3_600_000:,} h {span_ms // 60_000 % 60} min"

"""How far a channel is behind its requests, and what that will cost."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

_PATIENCE_SECONDS = 60  # A prompt that waits longer than this for its turn is worth a summary.


class Queued(NamedTuple):
    """A prompt that is due and has not gone."""

    approval_id: str
    seen_ms: int
    ends_ms: int
    length: int  # Of its preview.
    summarised: bool


class Outlook(NamedTuple):
    waiting: int
    tier_c: int
    untexted: int
    doomed: tuple[str, ...]  # Those that will expire before their turn.
    seconds: float  # Until the last of the others has gone.
    missed: int  # Expired untexted, which no summary has said or foreseen.


class Forecast(NamedTuple):
    doomed: tuple[str, ...]
    seconds: float
    is_news: bool


def forecast(
    queue: Sequence[Queued], now_ms: int, seconds_until: Callable[[int], float], max_size: int
) -> Forecast:
    """`queue` is in sending order. `seconds_until(n)` is the wait behind n other messages."""
    doomed, ahead, is_news = [], 1, False  # The summary takes a turn too.
    for item in queue:
        parts = 1 + item.length // max_size
        seconds = seconds_until(ahead + parts - 1)
        is_doomed = now_ms + seconds * 1000 >= item.ends_ms
        is_news |= not item.summarised and (is_doomed or seconds > _PATIENCE_SECONDS)
        if is_doomed:
            doomed.append(item.approval_id)
        else:
            ahead += parts
    return Forecast(tuple(doomed), seconds_until(ahead - 1), is_news)

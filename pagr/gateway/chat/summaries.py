"""Telling the person, in one message, of the requests that a channel cannot text in time."""

from typing import NamedTuple

from pagr.gateway.channels.base import Traits
from pagr.gateway.channels.pace import Pace
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Text
from pagr.gateway.conversation.outlook import Outlook, forecast

_LOOK_MS = 1000  # A look reads the whole queue, so a fast channel must not take one for each send.
_QUIET_MS = 2000  # A burst is counted once it has stopped growing,
_LONGEST_HOLD_MS = 10_000  # or has gone on for this long.
_RETRY_MS = 10_000
_REST_MS = 120_000


class BurstSummary(NamedTuple):
    text: Text
    key: str
    urgent: bool
    counted: list[str]
    doomed: tuple[str, ...]
    missed: list[str]


class Summaries:
    def __init__(self, context: Context, kind: str, traits: Traits, pace: Pace) -> None:
        self._context = context
        self._store = context.store
        self._outbox = context.store.outbox
        self._kind = kind
        self._traits = traits
        self._pace = pace
        self._next_look_ms = 0

    def wake_ms(self) -> int | None:
        """When a sender with nothing else to send must ask again."""
        return self._next_look_ms if self._outbox.missed(self._kind) else None

    def due(self) -> BurstSummary | None:
        now_ms = self._context.now_ms()
        if now_ms < self._next_look_ms:
            return None
        self._next_look_ms = now_ms + _LOOK_MS
        queue = self._outbox.queue(self._kind, now_ms, self._store.owner.settings().away)
        missed = self._outbox.missed(self._kind)
        ahead = forecast(queue, now_ms, self._pace.seconds_until, self._traits.max_size)
        if not (ahead.is_news or missed):
            return None
        news = missed | {item.approval_id: item.seen_ms for item in queue if not item.summarised}
        is_growing = now_ms - max(news.values()) < _QUIET_MS
        if is_growing and now_ms - min(news.values()) < _LONGEST_HOLD_MS:
            return None
        waiting, tier_c = self._outbox.count_waiting(self._kind, now_ms)
        outlook = Outlook(waiting, tier_c, len(queue), ahead.doomed, ahead.seconds, len(missed))
        return BurstSummary(
            wording.summary(outlook, self._context.link_base()),
            f"summary-{min(news)[-16:]}-{len(news)}-{len(missed)}",
            tier_c > 0,
            [item.approval_id for item in queue],
            ahead.doomed,
            list(missed),
        )

    def mark_trying(self) -> None:
        now_ms = self._context.now_ms()
        self._store.asides.note(self._kind, "summary", now_ms)
        self._next_look_ms = now_ms + _RETRY_MS

    def mark_sent(self, summary: BurstSummary) -> None:
        with self._store.transaction():
            self._outbox.mark_summarised(
                self._kind, summary.counted, summary.doomed, summary.missed
            )
        self._next_look_ms = self._context.now_ms() + _REST_MS

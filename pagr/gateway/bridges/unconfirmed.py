"""Saying once that a machine has not confirmed an answer or an order.

A machine that has just gone to sleep leaves its link half open, so it still looks connected.
"""

from collections.abc import Iterator
from typing import NamedTuple

from pagr.gateway.bridges import underway
from pagr.gateway.context import Context
from pagr.gateway.conversation import machine_wording
from pagr.gateway.conversation.model import NOTICE, Request, Text
from pagr.gateway.store.approvals import SentAnswer

_PATIENCE_MS = 9000  # Longer than a restart. With the time between looks, about ten seconds.


class _Awaited(NamedTuple):
    key: str
    channel: str | None  # None for the dashboard, whose pages show it.
    notice: Text


class Unconfirmed:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._store = context.store
        self._seen_ms: dict[str, int] = {}

    def has_news(self) -> bool:
        return any(self._look())

    def follow_up(self) -> None:
        overdue, ended = self._look()
        for key, channel, notice in overdue:
            self._store.overdue.add(key)
            self._context.give_notice(key, notice, channel)
        for key in ended:
            self._store.overdue.drop(key)
            for channel in self._store.channels.linked():  # If it is still unsent, it is untrue.
                self._store.notes.withdraw(channel, NOTICE + key)

    def _look(self) -> tuple[list[_Awaited], set[str]]:
        """Those to tell of, and the keys of those that were told of and are over."""
        now_ms, told = self._context.now_ms(), self._store.overdue.keys()
        awaited = [one for one in self._awaited() if one.channel]
        self._seen_ms = {one.key: self._seen_ms.get(one.key, now_ms) for one in awaited}
        late = (one for one in awaited if now_ms - self._seen_ms[one.key] >= _PATIENCE_MS)
        return [one for one in late if one.key not in told], told - self._seen_ms.keys()

    def _awaited(self) -> Iterator[_Awaited]:
        context = self._context
        for device in self._store.devices.awaited():
            for order in underway.orders_for(context, device.id):
                if not underway.has_started(context, order):
                    words = underway.in_words(context, order)
                    would_be_kept = underway.wish_of(context, order) is not None
                    notice = machine_wording.order_overdue(device.name, words, would_be_kept)
                    yield _Awaited(order.key, order.channel, notice)
            for answer, request in answers(context, device.id):
                notice = machine_wording.answer_overdue(device.name, request)
                yield _Awaited(answer.idempotency_key, answer.channel, notice)


def answers(context: Context, device_id: str) -> Iterator[tuple[SentAnswer, Request]]:
    """Those to requests that were texted, and for which they could still count."""
    approvals = context.store.approvals
    for answer in approvals.unacked_answers(device_id):
        request = approvals.find(answer.approval_id)
        if request and request.code is not None and request.is_pending(context.now_ms()):
            yield answer, request

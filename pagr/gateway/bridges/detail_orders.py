"""Asking a bridge for more about a waiting request. Neither the asking nor the answer is stored."""

from collections.abc import Callable, Iterator
from functools import partial

from events.wire import commands as wire
from events.wire.frames import INQUIRIES
from events.wire.reports import Ack
from pagr.gateway.bridges.envelopes import Notary
from pagr.gateway.context import Context
from pagr.gateway.conversation import detail_wording
from pagr.gateway.conversation.model import AskedDetail, Text
from pagr.gateway.store.notes import Handling

_OFFLINE = "Pagr is offline on its machine."
_TOO_OLD = "Pagr on its machine is too old to show that."


def ask(context: Context, asked: AskedDetail) -> None:
    if bridge := context.online.get(asked.request.device_id):
        context.detail_queries[context.entropy.token()] = asked
        bridge.notify()
    else:
        _tell(context, asked, detail_wording.unavailable(asked, _OFFLINE))


def due(
    context: Context, notary: Notary, device_id: str, understood: tuple[str, ...]
) -> Iterator[tuple[str, wire.Body, Callable[[Ack], None]]]:
    for key, asked in list(context.detail_queries.items()):
        if asked.request.device_id != device_id:
            continue
        if INQUIRIES in understood:
            query = wire.DetailQuery(asked.request.id, asked.detail)
            body = notary.command(wire.ShowDetail, query, device_id, key)
            yield key, body, partial(_acknowledged, context, key)
        else:
            del context.detail_queries[key]
            _tell(context, asked, detail_wording.unavailable(asked, _TOO_OLD))


def _acknowledged(context: Context, key: str, ack: Ack) -> None:
    if asked := context.detail_queries.pop(key, None):
        result = ack.result if isinstance(ack.result, dict) else {}
        if isinstance(text := result.get("text"), str):
            _tell(context, asked, detail_wording.shown(asked, text, result.get("isCut") is True))
        else:
            cause = ack.message or ack.error_code or ack.status
            _tell(context, asked, detail_wording.unavailable(asked, cause))


def _tell(context: Context, asked: AskedDetail, text: Text) -> None:
    """The note only keeps its place in the queue, and says what to do if a restart loses it."""
    topic = f"detail {context.entropy.token()}"
    context.unstored[topic] = text
    handling = Handling(topic, urgent=True)
    stand_in = detail_wording.lost(asked)
    context.store.notes.add(asked.channel, stand_in, context.now_ms(), None, handling)
    context.outbox_changed.notify()

"""A request as the pages show it."""

from typing import NamedTuple

import trio

from pagr.gateway.answering import needs_step_up
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Request

_RECEIPT_SECONDS = 2


class Card(NamedTuple):
    request: Request
    asked_ms: int  # By the wall clock.
    state: str | None  # What became of it, or what stands in the way.
    has_ended: bool = True
    is_open: bool = False  # Whether it takes an answer.
    needs_step_up: bool = False


def card_for(context: Context, request: Request) -> Card:
    asked_ms = request.seen_ms + round((context.wall_ms() - context.now_ms()) / 1000) * 1000
    if not request.is_pending(context.now_ms()):
        return Card(request, asked_ms, wording.fate(request))
    online = request.device_id in context.online
    answered = context.store.approvals.answer(request.id) is not None
    state = None
    if not online:
        state = "Its machine is offline. An answer counts only if it is back in time."
    elif answered:
        state = "Your answer is on its way."
    elif cause := context.refusals.get(request.id):
        state = f"This {wording.refusal(cause)}"
    step_up = needs_step_up(context, request) or context.refusals.get(request.id) == "needs_step_up"
    return Card(
        request, asked_ms, state, has_ended=False, is_open=not answered, needs_step_up=step_up
    )


async def await_receipt(context: Context, approval_id: str) -> None:
    """For a moment, so that the next page can say what the bridge made of an answer."""

    def is_settled() -> bool:
        request = context.store.approvals.find(approval_id)
        if request is None or request.device_id not in context.online:
            return True
        if request.outcome:
            return request.delivery != "waiting"
        return context.store.approvals.answer(approval_id) is None

    with trio.move_on_after(_RECEIPT_SECONDS):
        await context.requests_changed.until(is_settled)

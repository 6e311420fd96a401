"""Passing the person's answer to its bridge, by whichever route it came."""

from typing import Literal

from events.base import RemoteRoute
from events.inquiries import Selections
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.conversation.obstacles import Obstacle, obstacle_to, takes_step_up
from pagr.gateway.store.approvals import SentAnswer
from pagr.gateway.store.steps import Step

Passed = Literal["sent", "offline", Obstacle]


def needs_step_up(context: Context, request: Request) -> bool:
    return takes_step_up(request, context.store.owner.settings())


def pass_on(
    context: Context,
    request: Request,
    decision: str,
    via: RemoteRoute,
    channel: str | None = None,
    message: str | None = None,
    selections: Selections = (),
) -> Passed:
    """`decision` is the id of one of the request's options."""
    sent, settings = context.store.approvals.answer(request.id), context.store.owner.settings()
    earlier, now_ms = sent.decision if sent else None, context.now_ms()
    if obstacle := obstacle_to(request, decision, via, earlier, settings, now_ms, selections):
        return obstacle
    send_answer(context, request, decision, via, channel, message, selections)
    return "sent" if request.device_id in context.online else "offline"


def send_answer(
    context: Context,
    request: Request,
    option_id: str,
    via: RemoteRoute,
    channel: str | None,
    message: str | None,
    selections: Selections = (),
) -> None:
    """Only for an answer that `obstacle_to` has let through."""
    key = context.entropy.token()
    context.store.approvals.save_answer(
        SentAnswer(request.id, key, option_id, via, channel, message, selections=selections)
    )
    context.store.steps.replace(request.id, Step("answered", context.now_ms()))
    context.requests_changed.notify()
    if bridge := context.online.get(request.device_id):
        bridge.notify()
    elif channel:  # The person is told at once that it is offline, so not again.
        context.store.overdue.add(key)

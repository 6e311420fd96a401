"""Passing the person's answer to its bridge, by whichever route it came."""

from typing import Literal

from events.base import Decision, RemoteRoute
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.approvals import SentAnswer

Passed = Literal["sent", "offline", "ended", "already_answered", "needs_step_up"]


def needs_step_up(context: Context, request: Request) -> bool:
    """The ledger checks this too, by its own copy of the setting."""
    return (
        request.prompt.tier == "C" and not context.store.owner.settings().policy.high_risk_by_text
    )


def pass_on(
    context: Context,
    request: Request,
    decision: Decision,
    via: RemoteRoute,
    channel: str | None = None,
    message: str | None = None,
) -> Passed:
    approvals = context.store.approvals
    if not request.is_pending(context.now_ms()):
        return "ended"
    if approvals.answer(request.id):
        return "already_answered"
    if decision == "allow" and via != "step_up" and needs_step_up(context, request):
        return "needs_step_up"
    key = context.entropy.token()
    approvals.save_answer(SentAnswer(request.id, key, decision, via, channel, message))
    context.requests_changed.notify()
    if request.device_id not in context.online:
        return "offline"
    context.online[request.device_id].notify()
    return "sent"

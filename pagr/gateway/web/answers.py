"""Taking an answer from a page, and saying so when it did nothing."""

from typing import NamedTuple

import trio
from starlette.responses import Response

from events.base import RemoteRoute
from events.errors import PagrError
from pagr.gateway.answering import pass_on
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.store.steps import Step
from pagr.gateway.web.browsers import browser_name
from pagr.gateway.web.cards import Card, card_for, place_of
from pagr.gateway.web.replies import NO_WORDS, Reply
from pagr.gateway.web.stories import story_of
from pagr.gateway.web.visit import Visit

NOTHING_DONE = "Nothing was done"
ALREADY_ENDED = "That request had already ended."

_TOO_LATE = "Your answer came too late to count."
_RECEIPT_SECONDS = 2


class Giver(NamedTuple):
    browser: str = ""
    channel: str = ""  # The one whose notification had the button.

    @classmethod
    def of(cls, visit: Visit, channel: str = "") -> "Giver":
        return cls(browser_name(visit.request.headers.get("user-agent", "")), channel)


_UNKNOWN = Giver()


async def give_answer(
    context: Context,
    request: Request,
    option_id: str,
    via: RemoteRoute,
    reply: Reply = NO_WORDS,
    giver: Giver = _UNKNOWN,
) -> str | None:
    """Why the answer did nothing. None if it counted, or still may."""
    approvals = context.store.approvals
    async with patient_transaction(context.store):
        request = approvals.find(request.id) or request  # It may have ended during the wait.
        passed = pass_on(context, request, option_id, via, None, reply.message, reply.selections)
        given = approvals.answer(request.id)
        if passed in ("sent", "offline"):
            step = Step("answered", context.now_ms(), giver.channel, giver.browser)
            context.store.steps.replace(request.id, step)
    await await_receipt(context, request.id)
    card, kept = latest_card(context, request), approvals.answer(request.id)
    if given is None or passed not in ("sent", "offline"):
        if kept and not card.answer_was_lost:
            if request.prompt.inquiry:
                return "You had already answered it."
            return f"You had already said to {request.decision_of(kept.decision)} it."
        return ALREADY_ENDED if card.has_ended else "That answer could not be taken."
    if card.answer_was_lost:
        return _TOO_LATE
    # A resent answer can be refused as a repeat, though its first copy counted.
    stands = (
        kept.idempotency_key == given.idempotency_key if kept else card.request.decided_by == via
    )
    return None if stands else "Its machine did not take your answer."


def latest_card(context: Context, request: Request) -> Card:
    return card_for(context, context.store.approvals.find(request.id) or request)


def request_page(
    context: Context,
    visit: Visit,
    card: Card,
    action: str,
    in_vain: str | None = None,
    error: PagrError | None = None,
) -> Response:
    """`in_vain` is why the answer that led here did nothing, and `error` what to mend in it."""
    response = visit.page(
        "request.html",
        error,
        typed=visit.form,
        card=card,
        # A browser that is only stepped up has proved itself for the answer alone.
        story=story_of(context, card.request) if card.has_ended and visit.is_signed_in else None,
        action=action,
        address=action.removesuffix("/answer") or f"/requests/{card.request.id}",
        in_vain=in_vain or (_TOO_LATE if card.answer_was_lost else None),
        now_ms=context.now_ms(),
        back=place_of(context, card.request),
    )
    if visit.request.method == "GET" and not (card.is_open or card.has_ended):
        response.headers["Refresh"] = str(_RECEIPT_SECONDS)  # Until it can say how it ended.
    return response


async def await_receipt(context: Context, approval_id: str) -> None:
    """For a moment, so that the next page can say what the bridge made of an answer."""

    def is_settled() -> bool:
        request = context.store.approvals.find(approval_id)
        if request is None or request.device_id not in context.online:
            return True
        if not request.is_pending(context.now_ms()):
            return request.delivery != "waiting"
        # After these refusals, word of how it ended is on its way.
        is_ending = context.refusals.get(approval_id) in ("late", "already_settled")
        return context.store.approvals.answer(approval_id) is None and not is_ending

    with trio.move_on_after(_RECEIPT_SECONDS):
        await context.requests_changed.until(is_settled)

"""Pending approvals, live, and the history of those that have ended."""

from collections.abc import AsyncIterator

import msgspec
import trio
from starlette.responses import Response, StreamingResponse

from pagr.gateway.access.links import new_step_up_path
from pagr.gateway.answering import pass_on
from pagr.gateway.context import Context
from pagr.gateway.web.cards import Card, await_receipt, card_for
from pagr.gateway.web.rendering import render
from pagr.gateway.web.visit import Pages, Visit, go_to

_MOST_CARDS = 100
_HISTORY_PAGE = 50
_LINGER_MS = 8000  # An ended request stays in its place this long, to show how it ended.
_LOOK_SECONDS = 2  # Time alone ends requests and sessions, and proxies drop a silent stream.
_PAUSE_SECONDS = 0.1


def add_to(pages: Pages, context: Context) -> None:
    approvals = context.store.approvals

    def current_cards() -> list[Card]:
        now_ms = context.now_ms()
        return [
            card_for(context, r)
            for r in approvals.current(now_ms, now_ms - _LINGER_MS, _MOST_CARDS)
        ]

    async def pending(visit: Visit) -> Response:
        devices = context.store.devices.all()
        return visit.page(
            "pending.html",
            cards=current_cards(),
            now_ms=context.now_ms(),
            most=_MOST_CARDS,
            has_devices=bool(devices),
            has_projects=any(context.store.devices.projects(device.id) for device in devices),
            has_channels=bool(context.store.channels.linked()),
        )

    async def changes(visit: Visit) -> AsyncIterator[bytes]:
        shown = None
        while visit.is_signed_in:
            cards, waiting = current_cards(), approvals.count_pending(context.now_ms())
            if (cards, waiting) != shown:
                shown = cards, waiting
                html = render("cards.html", cards=cards, csrf=visit.csrf)
                news = {"html": html, "waiting": waiting, "now": context.now_ms()}
                yield b"data: %b\n\n" % msgspec.json.encode(news)
                await trio.sleep(_PAUSE_SECONDS)
                continue
            with trio.move_on_after(_LOOK_SECONDS) as quiet:
                await context.requests_changed.wait()
                await trio.sleep(_PAUSE_SECONDS)
            if quiet.cancelled_caught:
                yield b":\n\n"

    async def events(visit: Visit) -> Response:
        unbuffered = {"X-Accel-Buffering": "no"}  # nginx would hold the stream back.
        return StreamingResponse(changes(visit), 200, unbuffered, "text/event-stream")

    async def answer(visit: Visit) -> Response:
        request, chosen = approvals.find(visit.field("approval")), visit.field("decision")
        if request is None or chosen not in ("allow", "deny"):
            return visit.dead_end(404, "There is no such request", "Nothing was done.")
        if chosen == "allow" and card_for(context, request).needs_step_up:
            return go_to(new_step_up_path(context, request))
        if (
            pass_on(context, request, "allow" if chosen == "allow" else "deny", "dashboard")
            == "sent"
        ):
            await await_receipt(context, request.id)
            return go_to("/")
        return visit.page(
            "request.html",
            card=card_for(context, request),
            now_ms=context.now_ms(),
            action="/answer",
        )

    async def history(visit: Visit) -> Response:
        before = visit.request.query_params.get("before")
        found = approvals.ended(context.now_ms(), before, _HISTORY_PAGE + 1)
        cards = [card_for(context, request) for request in found[:_HISTORY_PAGE]]
        return visit.page("history.html", cards=cards, has_more=len(found) > _HISTORY_PAGE)

    pages.get("/", pending)
    pages.get("/events", events)
    pages.post("/answer", answer)
    pages.get("/history", history)

"""Pending approvals, live, and answering them."""

from collections.abc import AsyncIterator

import msgspec
import trio
from starlette.responses import JSONResponse, Response, StreamingResponse

from events.errors import BadUsage
from pagr.gateway.access.links import new_step_up_path
from pagr.gateway.context import Context
from pagr.gateway.web.answers import NOTHING_DONE, Giver, give_answer, latest_card, request_page
from pagr.gateway.web.cards import MOST_CARDS, Card, card_for, current_cards, place_of
from pagr.gateway.web.rendering import render
from pagr.gateway.web.replies import NO_WORDS, read_reply
from pagr.gateway.web.responses import Detour
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit, go_to

_LOOK_SECONDS = 2  # Time alone ends requests and sessions, and proxies drop a silent stream.
_PAUSE_SECONDS = 0.1


def add_to(pages: Pages, context: Context) -> None:
    approvals = context.store.approvals

    async def pending(visit: Visit) -> Response:
        cards, devices = current_cards(context), context.store.devices.all()
        return visit.page(
            "pending.html",
            cards=cards,
            high_risk=_high_risk_out_of_sight(cards),
            now_ms=context.now_ms(),
            most=MOST_CARDS,
            has_devices=bool(devices),
            has_projects=any(context.store.devices.projects(device.id) for device in devices),
            has_channels=bool(context.store.channels.linked()),
        )

    async def changes(visit: Visit) -> AsyncIterator[bytes]:
        shown = None
        while visit.is_signed_in:
            cards, waiting = current_cards(context), approvals.count_pending(context.now_ms())
            if (cards, waiting) != shown:
                shown = cards, waiting
                html = render("cards.html", cards=cards, csrf=visit.csrf)
                news = {"html": html, "waiting": waiting, "now": context.now_ms()}
                news["highRisk"] = _high_risk_out_of_sight(cards)
                yield b"data: %b\n\n" % msgspec.json.encode(news)
                await trio.sleep(_PAUSE_SECONDS)
                continue
            yield b":\n\n"  # The page takes silence for a dead link.
            with trio.move_on_after(_LOOK_SECONDS):
                await context.requests_changed.wait()
                await trio.sleep(_PAUSE_SECONDS)

    async def events(visit: Visit) -> Response:
        unbuffered = {"X-Accel-Buffering": "no"}  # nginx would hold the stream back.
        return StreamingResponse(changes(visit), 200, unbuffered, "text/event-stream")

    async def count(_: Visit) -> Response:
        return JSONResponse({"waiting": approvals.count_pending(context.now_ms())})

    async def answer(visit: Visit) -> Response:
        request, chosen = approvals.find(visit.field("approval")), visit.field("decision")
        if request is None or request.decision_of(chosen) is None:
            return visit.dead_end(404, NOTHING_DONE, "There is no such request.")
        card = card_for(context, request)
        try:
            reply = read_reply(request, visit.form) if card.is_open else NO_WORDS
        except BadUsage as error:
            return request_page(context, visit, card, "/answer", error=error)
        if request.decision_of(chosen) == "allow" and card.is_open and card.needs_step_up:
            return Detour(new_step_up_path(context, request))
        if in_vain := await give_answer(
            context, request, chosen, "dashboard", reply, Giver.of(visit)
        ):
            return request_page(context, visit, latest_card(context, request), "/answer", in_vain)
        return go_to(place_of(context, request))

    pages.get("/", pending)
    pages.get("/events", events)
    pages.get("/waiting", count)
    pages.post("/answer", answer)


def _high_risk_out_of_sight(cards: list[Card]) -> str:
    """The list is oldest first, so that nothing moves, and what matters most can be far down."""
    waiting = [card.request for card in cards if card.is_open]
    first = next((request for request in waiting if request.prompt.tier == "C"), None)
    return first.id if first and first not in waiting[:2] else ""

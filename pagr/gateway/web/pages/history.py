"""The requests that have ended, and the page of any one request."""

from starlette.responses import Response

from events.errors import BadUsage
from pagr.gateway.context import Context
from pagr.gateway.store.history import Found
from pagr.gateway.web.answers import request_page
from pagr.gateway.web.cards import card_for, wall_ahead_ms
from pagr.gateway.web.history_filters import (
    CHIPS,
    MAX_SEARCH_LENGTH,
    Filters,
    read_filters,
    read_zone,
)
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit

PAGE_ROWS = 50


def add_to(pages: Pages, context: Context) -> None:
    history = context.store.history

    async def show(visit: Visit) -> Response:
        query, wall_ms = visit.request.query_params, context.wall_ms()
        zone = read_zone(visit.request.cookies.get("pagr-zone", ""))  # From zone.js.
        filters, found, error = Filters(), Found([], False, False), None
        try:
            filters = read_filters(query)
        except BadUsage as refusal:
            error = refusal
        else:
            sought = filters.sought(zone, wall_ms, wall_ahead_ms(context))
            before, after = query.get("before", ""), query.get("after", "")
            found = history.page(sought, context.now_ms(), PAGE_ROWS, before, after)
        return visit.page(
            "history.html",
            error,
            cards=[card_for(context, request) for request in found.requests],
            found=found,
            filters=filters,
            chips=CHIPS,
            longest=MAX_SEARCH_LENGTH,
            projects=history.projects(),
            date=filters.date_in(zone, wall_ms),
            zone=str(zone),
        )

    async def one(visit: Visit) -> Response:
        request = context.store.approvals.find(visit.request.path_params["approval"])
        if request is None:
            return visit.dead_end(404, "There is no such request", "It may have ended long ago.")
        return request_page(context, visit, card_for(context, request), "/answer")

    pages.get("/history", show)
    pages.get("/requests/{approval}", one)

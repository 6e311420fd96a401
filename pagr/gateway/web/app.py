"""The routes that the gateway serves."""

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pagr.gateway.bridges import Bridges
from pagr.gateway.context import Context
from pagr.gateway.couriers import Couriers
from pagr.gateway.web.bridge_routes import bridge_routes
from pagr.gateway.web.guards import HEALTH_ROUTE, Guards
from pagr.gateway.web.pages import approvals, channels, machines, runs, settings, sign_in, step_up
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.sms_webhook import sms_routes
from pagr.gateway.web.visit import Pages, Visit

_MAX_BODY_BYTES = 64 << 10


def build_app(context: Context, bridges: Bridges, couriers: Couriers) -> Starlette:
    pages, proof = Pages(context), Proof(context)
    approvals.add_to(pages, context)
    runs.add_to(pages, context)
    machines.add_to(pages, context, bridges)
    channels.add_to(pages, context, couriers)
    settings.add_to(pages, context, bridges, proof)
    sign_in.add_to(pages, context, proof)
    step_up.add_to(pages, context, proof)
    pages.get("/{anything:path}", _not_found, public=True)
    routes = [
        Route(HEALTH_ROUTE, _health),
        Mount("/static", StaticFiles(packages=[("pagr.gateway.web", "static")])),
        *bridge_routes(context, bridges),
        *sms_routes(context, couriers),
        *pages.routes,
    ]
    guards = Middleware(Guards, context)
    return Starlette(routes=routes, middleware=[guards], max_body_size=_MAX_BODY_BYTES)


async def _health(_: Request) -> Response:
    return PlainTextResponse("Pagr's gateway is running.\n")


async def _not_found(visit: Visit) -> Response:
    return visit.dead_end(404, "There is no such page", "Check the address.")

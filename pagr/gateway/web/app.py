"""The routes that the gateway serves."""

import sqlite3
from functools import partial

from starlette.applications import Starlette
from starlette.middleware import Middleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, PlainTextResponse, Response
from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.chat.workers import ChannelWorkers
from pagr.gateway.context import Context
from pagr.gateway.web import assets
from pagr.gateway.web.bridge_routes import bridge_routes
from pagr.gateway.web.guards import HEALTH_ROUTE, Guards
from pagr.gateway.web.pages import (
    approvals,
    channels,
    history,
    machines,
    rules,
    runs,
    settings,
    sign_in,
    stats,
    step_up,
)
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.submissions import is_from_script
from pagr.gateway.web.visit import Visit
from pagr.gateway.web.webhooks import webhook_routes
from pagr.system.faults import BUSY, is_busy

_MAX_BODY_BYTES = 64 << 10


def build_app(context: Context, bridges: Bridges, workers: ChannelWorkers) -> Starlette:
    pages, proof = Pages(context), Proof(context)
    approvals.add_to(pages, context)
    stats.add_to(pages, context)
    history.add_to(pages, context)
    rules.add_to(pages, context)
    runs.add_to(pages, context)
    machines.add_to(pages, context, bridges)
    channels.add_to(pages, context, workers)
    settings.add_to(pages, context, bridges, proof)
    sign_in.add_to(pages, context, proof)
    step_up.add_to(pages, context, proof)
    pages.end()
    routes = [
        Route(HEALTH_ROUTE, _health),
        *(Mount(path, StaticFiles(directory=assets.FOLDER)) for path in ("/static", assets.PATH)),
        *bridge_routes(context, bridges),
        *webhook_routes(context, workers),
        *pages.routes,
    ]
    guards = Middleware(Guards, context)
    app = Starlette(routes=routes, middleware=[guards], max_body_size=_MAX_BODY_BYTES)
    app.add_exception_handler(sqlite3.OperationalError, partial(_busy, context))
    app.add_exception_handler(ClientDisconnect, _gone)
    return app


async def _busy(context: Context, request: Request, error: Exception) -> Response:
    if not is_busy(error) or request.scope["type"] != "http":
        raise error
    advice = f"{BUSY} This was not finished: try it again in a moment."
    if request.url.path.startswith("/v1/") or is_from_script(request):
        response: Response = JSONResponse({"error": advice}, 503)
    else:
        response = Visit(context, request, {}).dead_end(503, "The gateway is busy", advice)
    response.headers["Retry-After"] = "5"
    return response


async def _gone(_: Request, error: Exception) -> Response:
    """A phone that loses its signal is no fault to log."""
    return Response(status_code=400)


async def _health(_: Request) -> Response:
    return PlainTextResponse("Pagr's gateway is running.\n")

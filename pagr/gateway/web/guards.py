"""What every request must pass, and what every response carries."""

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from pagr.gateway.access.sites import WebAddress, known_sites
from pagr.gateway.context import Context
from pagr.gateway.web import assets

HEALTH_ROUTE = "/healthz"

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self';"
        " manifest-src 'self'; worker-src 'self';"
        " connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",  # With none at all, a form's Origin would be "null".
    "X-Content-Type-Options": "nosniff",
    "X-Frame-Options": "DENY",
    "X-Robots-Tag": "noindex",
}
_UNKNOWN_HOST = """\
This gateway is not set up to answer at this address. If it has moved, open its new one.
To use this one, run on its machine: pagr settings set public-url https://THIS-ADDRESS
Or, for an address on your tailnet: pagr expose
"""


class Guards:
    """A foreign Host is DNS rebinding, and a foreign Origin is another site's page."""

    def __init__(self, app: ASGIApp, context: Context) -> None:
        self._app = app
        self._context = context

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] == HEALTH_ROUTE:
            await self._app(scope, receive, send)
            return
        headers = Headers(scope=scope)
        if scope["type"] == "websocket":  # Only a browser sends an Origin, and none belongs here.
            await (WebSocketClose() if "origin" in headers else self._app)(scope, receive, send)
            return
        sites = known_sites(self._context.store.owner.settings().public_url, self._context.port)
        left, until_ms = self._context.address_left
        served = [*sites, WebAddress(left)] if self._context.now_ms() < until_ms else sites
        site = next((site for site in served if site.is_host(headers.get("host", ""))), None)

        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
                if message["status"] == 200 and scope["path"].startswith(f"{assets.PATH}/"):
                    MutableHeaders(scope=message)["Cache-Control"] = "max-age=31536000, immutable"
            await send(message)

        app = self._app
        if site is None:
            app = PlainTextResponse(_UNKNOWN_HOST, 421)
        elif headers.get("origin", site.origin) != site.origin:
            refusal = "This came from another site, or a proxy did not pass on the Host header.\n"
            app = PlainTextResponse(refusal, 403)
        scope["state"] = {**scope.get("state", {}), "site": site, "was_left": site not in sites}
        await app(scope, receive, send_guarded)

"""One request from a browser: who sent it, its form, and the page that answers it."""

import hmac
from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response
from starlette.routing import Route

from events.errors import PagrError
from pagr.gateway.access.sites import Site
from pagr.gateway.context import Context
from pagr.gateway.store.attempts import TooManyAttempts
from pagr.gateway.web.rendering import NOTICES, render

SESSION_MS = 30 * 86_400_000
CONFIRMED_MS = 300_000


class Visit:
    def __init__(self, context: Context, request: Request, form: dict[str, str]) -> None:
        self.request = request
        self.form = form
        self.site: Site = request.state.site
        self._context = context
        self._tokens = context.store.tokens
        # Cookies ignore ports, so two gateways on one host need different names.
        prefix = "__Host-" if self.site.is_secure else ""
        self._cookie_name = f"{prefix}pagr-{context.store.owner.user_id()[-8:]}"
        # Every browser gets one. It is a session only once the database knows it.
        self.browser = request.cookies.get(self._cookie_name) or context.entropy.token(64)

    @property
    def is_signed_in(self) -> bool:
        return self._tokens.holds("session", self.browser, self._context.wall_ms())

    @property
    def csrf(self) -> str:
        key = self._context.store.owner.key_for("csrf")
        return hmac.digest(key, self.browser.encode(), "sha256").hex()

    def sign_in(self) -> None:
        """With a new cookie, so that one planted beforehand gains nothing."""
        self.sign_out()
        self._tokens.add("session", self.browser, self._context.wall_ms(), SESSION_MS)

    def sign_out(self) -> None:
        self._tokens.spend("session", self.browser, self._context.wall_ms())
        self.browser = self._context.entropy.token(64)

    def confirm(self, subject: str) -> None:
        """Remember that this browser has just re-authenticated, for this one subject."""
        now_ms = self._context.wall_ms()
        self._tokens.add("confirmed", f"{subject} {self.browser}", now_ms, CONFIRMED_MS)

    def has_confirmed(self, subject: str) -> bool:
        return self._tokens.holds("confirmed", f"{subject} {self.browser}", self._context.wall_ms())

    def field(self, name: str) -> str:
        return self.form.get(name, "")

    def page(
        self, template: str, error: PagrError | None = None, status: int = 200, **values: object
    ) -> Response:
        signed_in = self.is_signed_in
        html = render(
            template,
            csrf=self.csrf,
            path=self.request.url.path,
            signed_in=signed_in,
            waiting=self._context.store.approvals.count_pending(self._context.now_ms()) * signed_in,
            notice=NOTICES.get(self.request.query_params.get("done", "")),
            error=error,
            **values,
        )
        if isinstance(error, TooManyAttempts):
            return HTMLResponse(html, 429, {"Retry-After": str(error.seconds)})
        return HTMLResponse(html, 400 if error and status == 200 else status)

    def dead_end(self, status: int, title: str, advice: str) -> Response:
        return self.page("dead_end.html", None, status, title=title, advice=advice)

    def keep_cookie(self, response: Response) -> None:
        if self.browser != self.request.cookies.get(self._cookie_name):
            seconds, secure = SESSION_MS // 1000, self.site.is_secure
            response.set_cookie(
                self._cookie_name, self.browser, seconds, secure=secure, httponly=True
            )


def go_to(path: str, done: str | None = None) -> Response:
    return RedirectResponse(f"{path}?done={done}" if done else path, 303)


Handler = Callable[[Visit], Awaitable[Response]]


class Pages:
    """Collects routes. Each needs a session unless it says otherwise, and each POST a token."""

    def __init__(self, context: Context) -> None:
        self.routes: list[Route] = []
        self._context = context

    def get(self, path: str, handler: Handler, public: bool = False) -> None:
        self._add("GET", path, handler, public)

    def post(self, path: str, handler: Handler, public: bool = False) -> None:
        self._add("POST", path, handler, public)

    def _add(self, method: str, path: str, handler: Handler, public: bool) -> None:
        async def endpoint(request: Request) -> Response:
            body = await request.body() if method == "POST" else b""
            visit = Visit(self._context, request, dict(parse_qsl(body.decode(errors="replace"))))
            has_token = hmac.compare_digest(visit.field("csrf").encode(), visit.csrf.encode())
            if not (public or visit.is_signed_in):
                response = go_to("/sign-in")
            elif method == "POST" and not has_token:
                advice = "Nothing was done. Go back, reload the page and try again."
                response = visit.dead_end(403, "That page is out of date", advice)
            else:
                response = await handler(visit)
            visit.keep_cookie(response)
            return response

        self.routes.append(Route(path, endpoint, methods=[method]))

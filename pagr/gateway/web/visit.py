"""One request from a browser: who sent it, its form, and the page that answers it."""

import hmac
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import HTMLResponse, RedirectResponse, Response

from events.errors import PagrError
from events.text import one_line
from pagr.gateway.access.sites import WebAddress, known_sites
from pagr.gateway.context import Context
from pagr.gateway.store.attempts import TooManyAttempts
from pagr.gateway.web.rendering import NOTICES, render
from pagr.gateway.web.responses import Refusal

SESSION_MS = 30 * 86_400_000
CONFIRMED_MS = 300_000


class Visit:
    def __init__(self, context: Context, request: Request, form: dict[str, str]) -> None:
        self.request = request
        self.form = form
        self.site: WebAddress = request.state.site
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
        before, now_ms = self.browser, self._context.wall_ms()
        self._end_session()
        self._tokens.add("session", self.browser, now_ms, SESSION_MS)
        self._tokens.place_session(self.browser, self._place(self.site), now_ms, SESSION_MS)
        self._context.store.subscriptions.hand_over(before, self.browser, self.csrf)

    def sign_out(self) -> None:
        """At `localhost` and `127.0.0.1` one browser has two cookies, and shows us only one."""
        local = known_sites(None, self._context.port)
        for other in local if self.site in local else ():
            if other != self.site:
                self._tokens.end_sessions_at(self._place(other))
        self._end_session()

    def confirm(self, subject: str, life_ms: int = CONFIRMED_MS) -> None:
        """Remember that this browser has just re-authenticated, for this one subject."""
        now_ms = self._context.wall_ms()
        self._tokens.add("confirmed", f"{subject} {self.browser}", now_ms, life_ms)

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
            moved_to=self._context.link_base() if self.request.state.was_left else None,
            **values,
        )
        if error is None:
            return HTMLResponse(html, status)
        words = one_line(f"{error.message} {error.hint}".strip())
        if isinstance(error, TooManyAttempts):
            return Refusal(html, words, 429, {"Retry-After": str(error.seconds)})
        return Refusal(html, words, 400 if status == 200 else status)

    def dead_end(self, status: int, title: str, advice: str) -> Response:
        return self.page("dead_end.html", None, status, title=title, advice=advice)

    def keep_cookie(self, response: Response) -> None:
        if self.browser != self.request.cookies.get(self._cookie_name):
            seconds, secure = SESSION_MS // 1000, self.site.is_secure
            response.set_cookie(
                self._cookie_name, self.browser, seconds, secure=secure, httponly=True
            )

    def _end_session(self) -> None:
        self._tokens.spend("session", self.browser, self._context.wall_ms())
        self.browser = self._context.entropy.token(64)

    def _place(self, site: WebAddress) -> str:
        return f"{site.name} {self.request.headers.get('user-agent', '')}"


def go_to(path: str, done: str | None = None, at: str | None = None) -> Response:
    """`at` is the id of the part of that page that `done` is about."""
    query = (f"?done={done}" if done else "") + (f"&at={at}#{at}" if at else "")
    return RedirectResponse(path + query, 303)


Handler = Callable[[Visit], Awaitable[Response]]

"""What stands between a browser and every page: its session, its token, and a form's one effect."""

import hmac
from collections.abc import Awaitable, Callable
from functools import partial
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from pagr.gateway.context import Context
from pagr.gateway.web.responses import Detour, Refusal
from pagr.gateway.web.submissions import UNSURE, Submissions, is_from_script, may_be_forgotten
from pagr.gateway.web.visit import Handler, Visit, go_to

# The longest text that a form takes has 8,000 characters, and each can be sent as 12 bytes.
_MAX_FORM_BYTES = 96 << 10


class Pages:
    """Collects routes. Each needs a session unless it says otherwise, and each POST a token."""

    def __init__(self, context: Context) -> None:
        self.routes: list[Route] = []
        self._context = context
        self._submissions = Submissions(context)

    def get(self, path: str, handler: Handler, public: bool = False) -> None:
        async def endpoint(request: Request) -> Response:
            visit = Visit(self._context, request, {})
            result = self._submissions.result(request, visit.browser)
            return result or await self._serve(visit, handler, public)

        self.routes.append(Route(path, endpoint, methods=["GET"]))

    def post(
        self, path: str, handler: Handler, public: bool = False, harms_twice: bool = False
    ) -> None:
        """Most forms do no harm if a restart lets them be repeated. An order to an agent does."""

        async def endpoint(request: Request) -> Response:
            form = dict(parse_qsl((await request.body()).decode(errors="replace")))
            visit = Visit(self._context, request, form)
            act: Callable[[], Awaitable[Response]] = partial(self._serve, visit, handler, public)
            if harms_twice and may_be_forgotten(request, visit.field("once")):
                act = _unsure
            if "once" in form:
                response = await self._submissions.once(request, lambda: visit.browser, act)
            else:
                response = await act()
            if is_from_script(request):
                return self._submissions.for_script(request, visit.browser, response)
            return response

        self.routes.append(Route(path, endpoint, methods=["POST"], max_body_size=_MAX_FORM_BYTES))

    def end(self) -> None:
        """Adds the last route, for every other address."""
        known = list(self.routes)

        def takes(method: str, path: str) -> bool:
            return any(method in (r.methods or ()) and r.path_regex.match(path) for r in known)

        async def elsewhere(visit: Visit) -> Response:
            """A form's address, opened again, leads to the page that the form is on."""
            path = visit.request.url.path
            if not takes("POST", path):
                return visit.dead_end(404, "There is no such page", "Check the address.")
            while path and not takes("GET", path):
                path = path.rpartition("/")[0]
            return go_to(path or "/")

        self.get("/{anything:path}", elsewhere, public=True)

    async def _serve(self, visit: Visit, handler: Handler, public: bool) -> Response:
        has_token = hmac.compare_digest(visit.field("csrf").encode(), visit.csrf.encode())
        response: Response
        if not (public or visit.is_signed_in):
            response = Detour("/sign-in")
        elif visit.request.method == "POST" and not has_token:
            advice = "Nothing was done. Go back, reload the page and try again."
            response = visit.dead_end(403, "That page is out of date", advice)
        else:
            response = await handler(visit)
        visit.keep_cookie(response)
        return response


async def _unsure() -> Response:
    return Refusal("", UNSURE, 409)  # Only a script says that it is retrying.

"""A form takes effect once, and a repeat gets the first result.

Each copy of a form carries its own `once` field, so the same bytes again are a second tap or a
retry. A post without that field is a program's, and is always acted on.
"""

import hashlib
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field

import trio
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from actors.bounded import Bounded
from pagr.gateway.context import Context
from pagr.gateway.web.responses import Detour, Refusal

_DONE_MS = 3_600_000
_FAILED_MS = 1500  # Long enough for a second tap. After that it is a new try.
_MOST_SUBMISSIONS = 200
_MOST_PAGES = 20
_THIS_PROCESS = secrets.token_hex(4)

UNSURE = (
    "The gateway has restarted, and cannot tell whether your first try arrived."
    " Look at the runs on this page, and send it again only if it did not."
)


@dataclass
class _Submission:
    browsers: set[str]  # Its cookie, and the new one if it signed in.
    ended: trio.Event = field(default_factory=trio.Event)
    response: Response | None = None
    until_ms: int = 0


def new_once() -> str:
    return _THIS_PROCESS + secrets.token_hex(8)


def may_be_forgotten(request: Request, once: str) -> bool:
    """Whether this retries what an earlier gateway process may have acted on."""
    return request.headers.get("pagr-form") == "again" and not once.startswith(_THIS_PROCESS)


def is_from_script(request: Request) -> bool:
    return "pagr-form" in request.headers


class Submissions:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._recent = Bounded[bytes, _Submission](_MOST_SUBMISSIONS)
        self._pages = Bounded[tuple[str, str], Response](_MOST_PAGES)

    async def once(
        self, request: Request, browser: Callable[[], str], act: Callable[[], Awaitable[Response]]
    ) -> Response:
        key = hashlib.sha256(b"%b %b" % (request.scope["raw_path"], await request.body())).digest()
        while first := self._recent.get(key):
            if browser() not in first.browsers:
                return await act()
            if not first.ended.is_set():
                await first.ended.wait()
            elif first.response and self._context.now_ms() < first.until_ms:
                return first.response
            else:
                break
        submission = self._recent[key] = _Submission({browser()})
        try:
            response = submission.response = await act()
            life_ms = _DONE_MS if _was_taken(response) else _FAILED_MS
            submission.until_ms = self._context.now_ms() + life_ms
            submission.browsers.add(browser())
            return response
        finally:
            submission.ended.set()

    def for_script(self, request: Request, browser: str, response: Response) -> Response:
        """The script's page stays until it is told where to go, so nothing typed is lost."""
        told: dict[str, object]
        if isinstance(response, Refusal):
            told = {"error": response.words}
        elif "location" in response.headers:
            told = {"go": response.headers["location"], "taken": _was_taken(response)}
        elif response.media_type == "text/html":
            name = self._context.entropy.token(16)
            self._pages[browser, name] = response
            told = {"go": f"{request.url.path}?result={name}", "taken": False}
        else:
            return response
        reply = JSONResponse(told)
        for cookie in response.headers.getlist("set-cookie"):
            reply.headers.append("set-cookie", cookie)
        return reply

    def result(self, request: Request, browser: str) -> Response | None:
        """The page that `for_script` sent this browser to."""
        return self._pages.get((browser, request.query_params.get("result", "")))


def _was_taken(response: Response) -> bool:
    return response.status_code < 400 and not isinstance(response, Detour)

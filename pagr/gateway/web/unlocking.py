"""Changes that need the password again. One that is asked for waits until that is given."""

from collections.abc import Callable
from typing import NamedTuple

from starlette.responses import HTMLResponse, Response

from actors.bounded import Bounded
from events.errors import PagrError
from pagr.gateway.access.settings_change import ProofNeeded
from pagr.gateway.context import Context
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.responses import Detour, Refusal
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Handler, Visit, go_to

_SUBJECT = "settings"
_TITLE = "Confirm it’s you"
_MOST_HELD = 10
_HELD_MS = 900_000


class _Held(NamedTuple):
    change: Handler
    form: dict[str, str]
    words: str
    until_ms: int


class Unlocking:
    def __init__(self, pages: Pages, context: Context, proof: Proof) -> None:
        self._context = context
        self._proof = proof
        self._held = Bounded[tuple[str, str], _Held](_MOST_HELD)
        pages.get("/confirm", self._ask)
        pages.post("/confirm", self._confirm)

    def is_proven(self, visit: Visit) -> bool:
        return visit.has_confirmed(_SUBJECT)

    def is_locked(self, visit: Visit) -> bool:
        return self._context.store.credentials.count() > 0 and not self.is_proven(visit)

    def holding(self, change: Handler, describe: Callable[[Visit], str]) -> Handler:
        """If `change` raises ProofNeeded, it is run again once the person has given that."""

        async def handler(visit: Visit) -> Response:
            try:
                return await change(visit)
            except ProofNeeded:
                name, until_ms = self._context.entropy.token(16), self._context.now_ms() + _HELD_MS
                self._held[visit.browser, name] = _Held(
                    handler, visit.form, describe(visit), until_ms
                )
                return Detour(f"/confirm?for={name}")

        return handler

    async def _ask(self, visit: Visit, error: PagrError | None = None) -> Response:
        held = self._find(visit)
        return self._proof.ask(visit, _TITLE, error, held.words if held else None)

    async def _confirm(self, visit: Visit) -> Response:
        try:
            await self._proof.check(visit, "confirm", lambda: visit.confirm(_SUBJECT))
        except PagrError as error:
            return await self._ask(visit, error)
        held = self._find(visit)
        if held is None:
            return go_to("/settings", "not-kept" if _name(visit) else "confirmed")
        del self._held[visit.browser, _name(visit)]
        visit.form = held.form
        response = await held.change(visit)
        if isinstance(response, Refusal):  # It is about another form than the one just sent.
            return HTMLResponse(response.body, response.status_code)
        return response

    def _find(self, visit: Visit) -> _Held | None:
        held = self._held.get((visit.browser, _name(visit)))
        return held if held and self._context.now_ms() < held.until_ms else None


def _name(visit: Visit) -> str:
    return visit.request.query_params.get("for", "")

"""The signed link. Opening it shows nothing, and confirming who you are spends it."""

from starlette.responses import Response

from events.errors import BadUsage, PagrError
from pagr.gateway.access.links import LIFE_MS, read_step_up, recognise_step_up
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.web.answers import (
    ALREADY_ENDED,
    NOTHING_DONE,
    Giver,
    give_answer,
    latest_card,
    request_page,
)
from pagr.gateway.web.cards import Card, card_for
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.replies import read_reply
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit, go_to

_TITLE = "Confirm it’s you"
_TIME_IS_UP = "time is up. If the request still waits, approve it anew."
_ENDING_MS = 86_400_000  # A page left open this long can still be told how its request ended.


def add_to(pages: Pages, context: Context, proof: Proof) -> None:
    tokens = context.store.tokens

    def token_of(visit: Visit) -> str:
        return str(visit.request.path_params["token"])

    def request_of(visit: Visit) -> Request | None:
        link = read_step_up(context, token_of(visit))
        return context.store.approvals.find(link.approval_id) if link else None

    def is_unspent(visit: Visit) -> bool:
        request = request_of(visit)
        pending = request is not None and request.is_pending(context.now_ms())
        return pending and not tokens.holds("spent link", token_of(visit), context.now_ms())

    def dead(visit: Visit) -> Response:
        return visit.dead_end(
            410, "This link no longer works", f"It was used, or its {_TIME_IS_UP}"
        )

    def card_of(visit: Visit) -> Card | None:
        """Also once the link's time is up."""
        link = recognise_step_up(context, token_of(visit))
        request = context.store.approvals.find(link.approval_id) if link else None
        return card_for(context, request) if request else None

    def may_see(visit: Visit, card: Card) -> bool:
        is_stale = card.is_open and request_of(visit) is None
        return visit.has_confirmed(token_of(visit)) and not is_stale

    def page(
        visit: Visit, card: Card, in_vain: str | None = None, error: PagrError | None = None
    ) -> Response:
        action, proven = f"/approve/{token_of(visit)}/answer", card._replace(needs_step_up=False)
        return request_page(context, visit, proven, action, in_vain, error)

    async def show(visit: Visit) -> Response:
        if (card := card_of(visit)) and may_see(visit, card):
            return page(visit, card)
        return proof.ask(visit, _TITLE) if is_unspent(visit) else dead(visit)

    def spend(visit: Visit) -> None:
        if is_unspent(visit):
            tokens.add("spent link", token_of(visit), context.now_ms(), LIFE_MS)
            visit.confirm(token_of(visit))
            visit.confirm(f"ending {token_of(visit)}", _ENDING_MS)

    async def confirm(visit: Visit) -> Response:
        """If the link is spent, by another browser or by a first tap, the next page says so."""
        if is_unspent(visit):
            try:
                await proof.check(visit, "step-up", lambda: spend(visit))
            except PagrError as error:
                return proof.ask(visit, _TITLE, error)
        return go_to(f"/approve/{token_of(visit)}")

    async def answer(visit: Visit) -> Response:
        request, chosen = request_of(visit), visit.field("decision")
        if not (request and visit.has_confirmed(token_of(visit))):
            card = card_of(visit)
            if card and card.has_ended and visit.has_confirmed(f"ending {token_of(visit)}"):
                return visit.dead_end(410, NOTHING_DONE, f"{ALREADY_ENDED} {card.state}")
            return visit.dead_end(410, NOTHING_DONE, f"This page’s {_TIME_IS_UP}")
        if request.decision_of(chosen) is None or visit.field("approval") != request.id:
            return visit.dead_end(400, NOTHING_DONE, "This link is for another request.")
        try:
            reply = read_reply(request, visit.form)
        except BadUsage as error:
            return page(visit, card_for(context, request), error=error)
        if in_vain := await give_answer(
            context, request, chosen, "step_up", reply, Giver.of(visit)
        ):
            return page(visit, latest_card(context, request), in_vain)
        return go_to(f"/approve/{token_of(visit)}")

    pages.get("/approve/{token}", show, public=True)
    pages.post("/approve/{token}", confirm, public=True)
    pages.post("/approve/{token}/answer", answer, public=True)

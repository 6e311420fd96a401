"""The signed link. Opening it shows nothing, and confirming who you are spends it."""

from starlette.responses import Response

from events.errors import PagrError
from pagr.gateway.access.links import LIFE_MS, read_step_up
from pagr.gateway.answering import pass_on
from pagr.gateway.context import Context
from pagr.gateway.conversation.model import Request
from pagr.gateway.web.cards import await_receipt, card_for
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.visit import Pages, Visit, go_to

_TITLE = "Confirm it’s you"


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
        advice = "It was used, or its time is up. If the request still waits, approve it anew."
        return visit.dead_end(410, "This link no longer works", advice)

    async def show(visit: Visit) -> Response:
        if visit.has_confirmed(token_of(visit)) and (request := request_of(visit)):
            card = card_for(context, request)._replace(needs_step_up=False)
            action = f"/approve/{token_of(visit)}/answer"
            return visit.page("request.html", card=card, now_ms=context.now_ms(), action=action)
        return proof.ask(visit, _TITLE) if is_unspent(visit) else dead(visit)

    async def confirm(visit: Visit) -> Response:
        if not is_unspent(visit):
            return dead(visit)
        try:
            await proof.check(visit, "step-up")
        except PagrError as error:
            return proof.ask(visit, _TITLE, error)
        if not is_unspent(visit):  # Another browser may have confirmed meanwhile.
            return dead(visit)
        tokens.add("spent link", token_of(visit), context.now_ms(), LIFE_MS)
        visit.confirm(token_of(visit))
        return go_to(f"/approve/{token_of(visit)}")

    async def answer(visit: Visit) -> Response:
        request, chosen = request_of(visit), visit.field("decision")
        if not (request and visit.has_confirmed(token_of(visit))):
            return dead(visit)
        if chosen not in ("allow", "deny") or visit.field("approval") != request.id:
            return visit.dead_end(400, "This link is for another request", "Nothing was done.")
        pass_on(context, request, "allow" if chosen == "allow" else "deny", "step_up")
        await await_receipt(context, request.id)
        return go_to(f"/approve/{token_of(visit)}")

    pages.get("/approve/{token}", show, public=True)
    pages.post("/approve/{token}", confirm, public=True)
    pages.post("/approve/{token}/answer", answer, public=True)

"""Signing in and out. A link signs in, but never counts as re-authentication."""

from starlette.responses import Response

from events.errors import PagrError
from pagr.gateway.context import Context
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.visit import Visit, go_to

_LANDINGS = {"settings": "/settings", "channels": "/channels"}


def add_to(pages: Pages, context: Context, proof: Proof) -> None:
    async def show(visit: Visit) -> Response:
        return go_to("/") if visit.is_signed_in else proof.ask(visit, "Sign in")

    async def by_proof(visit: Visit) -> Response:
        try:
            await proof.check(visit, "sign-in", visit.sign_in)
        except PagrError as error:
            return proof.ask(visit, "Sign in", error)
        return go_to("/")

    async def by_link(visit: Visit) -> Response:
        token, tokens = visit.request.path_params["token"], context.store.tokens
        if visit.request.method == "GET":
            async with patient_transaction(context.store):
                if tokens.spend("sign-in link", token, context.wall_ms()):
                    visit.sign_in()
        if visit.is_signed_in:
            return go_to(_LANDINGS.get(visit.request.query_params.get("to", ""), "/"))
        advice = (
            "A link works once, for 15 minutes, and not after a new password or a passkey's"
            " removal. `pagr dashboard` prints a new one."
        )
        return visit.dead_end(410, "This link no longer works", advice)

    async def passkey_options(visit: Visit) -> Response:
        options = proof.passkeys.options("get", visit.browser, visit.site)
        return Response(options, media_type="application/json")

    async def sign_out(visit: Visit) -> Response:
        async with patient_transaction(context.store):
            visit.sign_out()
        return go_to("/sign-in")

    pages.get("/sign-in", show, public=True)
    pages.post("/sign-in", by_proof, public=True)
    pages.get("/sign-in/{token}", by_link, public=True)
    pages.post("/passkeys/get", passkey_options, public=True)
    pages.post("/sign-out", sign_out)

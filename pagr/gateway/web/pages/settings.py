"""Settings, and the password and passkeys that guard some of them."""

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from events.text import one_line
from pagr.gateway.access.links import new_sign_in_path
from pagr.gateway.access.passwords import MIN_LENGTH, replace_password
from pagr.gateway.bridges import Bridges
from pagr.gateway.context import Context
from pagr.gateway.setting_names import (
    SETTINGS,
    check_step_up_is_possible,
    ends_step_up,
    find_setting,
)
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.visit import Handler, Pages, Visit, go_to

_SUBJECT = "settings"
_SYNC_SECONDS = 5


def add_to(pages: Pages, context: Context, bridges: Bridges, proof: Proof) -> None:
    store, credentials = context.store, context.store.credentials

    def is_locked(visit: Visit) -> bool:
        return credentials.count() > 0 and not visit.has_confirmed(_SUBJECT)

    def page(visit: Visit, error: PagrError | None = None) -> Response:
        return visit.page(
            "settings.html",
            error,
            names=SETTINGS,
            settings=store.owner.settings(),
            locked=is_locked(visit),
            has_password=bool(credentials.password_hash()),
            min_length=MIN_LENGTH,
            passkeys=credentials.passkeys(),
            takes_passkeys=visit.site.takes_passkeys,
        )

    def explained(change: Handler, guarded: bool = True) -> Handler:
        async def handler(visit: Visit) -> Response:
            try:
                return go_to("/confirm") if guarded and is_locked(visit) else await change(visit)
            except PagrError as error:
                return page(visit, error)

        return handler

    async def show(visit: Visit) -> Response:
        return page(visit)

    async def change_setting(visit: Visit) -> Response:
        name = visit.field("name")
        setting, old = find_setting(name), store.owner.settings()
        new = setting.write(old, setting.parse(name, visit.field("value")))
        check_step_up_is_possible(old, new, credentials.count())
        # Step-up links lead to the public address, and the password is typed there.
        if (ends_step_up(old, new) or new.public_url != old.public_url) and is_locked(visit):
            return go_to("/confirm")
        store.owner.save_settings(new)
        context.requests_changed.notify()
        context.outbox_changed.notify()
        with trio.move_on_after(_SYNC_SECONDS):
            if not await bridges.push_settings():
                return go_to("/settings", "saved")
        return go_to("/settings", "unconfirmed")

    async def set_password(visit: Visit) -> Response:
        if visit.form.get("again", visit.field("new")) != visit.field("new"):
            raise Refused("The two passwords differ.", "Type them again.")
        password_hash = await proof.hash(visit.field("new"))
        if is_locked(visit):  # Another browser set the first one meanwhile.
            return go_to("/confirm")
        replace_password(store, password_hash)
        visit.sign_in()
        return go_to("/settings", "password")

    async def passkey_options(visit: Visit) -> Response:
        options = proof.passkeys.options("create", visit.browser, visit.site)
        return Response(options, media_type="application/json")

    async def add_passkey(visit: Visit) -> Response:
        name = one_line(visit.field("name").strip(), 60) or "Passkey"
        proof.passkeys.add(visit.field("passkey"), name, visit.browser, visit.site)
        return go_to("/settings", "passkey")

    async def remove_passkey(visit: Visit) -> Response:
        if credentials.count() == 1 and not store.owner.settings().policy.high_risk_by_text:
            raise Refused("That is your only way to allow Tier C.", "Set a password first.")
        for passkey in credentials.passkeys():
            if passkey.id.hex() == visit.field("passkey"):
                credentials.remove_passkey(passkey.id)
                store.tokens.clear("session")  # The device that held it may be signed in.
                store.tokens.clear("confirmed")
                visit.sign_in()
        return go_to("/settings", "passkey-removed")

    async def open_by_name(visit: Visit) -> Response:
        """It is a GET because a form may not lead to another origin."""
        if visit.site.is_secure or visit.request.headers.get("sec-fetch-site") != "same-origin":
            return go_to("/settings")
        return go_to(f"http://localhost:{context.port}{new_sign_in_path(context)}?to=settings")

    async def ask_proof(visit: Visit) -> Response:
        return proof.ask(visit, "Confirm it’s you")

    async def confirm(visit: Visit) -> Response:
        try:
            await proof.check(visit, "confirm")
        except PagrError as error:
            return proof.ask(visit, "Confirm it’s you", error)
        visit.confirm(_SUBJECT)
        return go_to("/settings", "confirmed")

    pages.get("/settings", show)
    pages.post("/settings", explained(change_setting, guarded=False))
    pages.post("/settings/password", explained(set_password))
    pages.post("/settings/passkey", explained(add_passkey))
    pages.post("/settings/passkey/remove", explained(remove_passkey))
    pages.get("/settings/localhost", open_by_name)
    pages.post("/passkeys/create", explained(passkey_options))
    pages.get("/confirm", ask_proof)
    pages.post("/confirm", confirm)

"""Settings, and the password and passkeys that guard some of them."""

from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from events.text import one_line
from pagr.gateway.access.earlier_machines import timeout_caution
from pagr.gateway.access.links import new_sign_in_path
from pagr.gateway.access.passwords import MIN_LENGTH, replace_password
from pagr.gateway.access.settings_change import ProofNeeded, change_settings, weigh_change
from pagr.gateway.bridges.sessions import Bridges
from pagr.gateway.context import Context
from pagr.gateway.setting_names import SETTINGS, find_setting, spell
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.web.proof import Proof
from pagr.gateway.web.responses import Detour
from pagr.gateway.web.routing import Pages
from pagr.gateway.web.unlocking import Unlocking
from pagr.gateway.web.visit import Handler, Visit, go_to

_OLD_ADDRESS_MS = 900_000  # Time to try the new one, and to undo a mistake from the same phone.
_SYNC_SECONDS = 5


def add_to(pages: Pages, context: Context, bridges: Bridges, proof: Proof) -> None:
    store, credentials = context.store, context.store.credentials
    unlocking = Unlocking(pages, context, proof)
    is_locked = unlocking.is_locked

    @asynccontextmanager
    async def changing_credentials(visit: Visit) -> AsyncIterator[None]:
        async with patient_transaction(store):
            if is_locked(visit):  # Another browser may have set the first one meanwhile.
                raise ProofNeeded
            yield

    def page(visit: Visit, error: PagrError | None = None) -> Response:
        return visit.page(
            "settings.html",
            error,
            names=SETTINGS,
            typed={visit.field("name"): visit.field("value")} if error else {},
            at=visit.request.query_params.get("at"),
            settings=store.owner.settings(),
            timeout_caution=timeout_caution(store),
            locked=is_locked(visit),
            has_password=bool(credentials.password_hash()),
            min_length=MIN_LENGTH,
            passkeys=credentials.passkeys(),
            takes_passkeys=visit.site.takes_passkeys,
        )

    def explained(change: Handler, describe: Callable[[Visit], str]) -> Handler:
        async def handler(visit: Visit) -> Response:
            try:
                return await change(visit)
            except ProofNeeded:
                raise
            except PagrError as error:
                return page(visit, error)

        return unlocking.holding(handler, describe)

    def locked(change: Handler, then: str) -> Handler:
        async def handler(visit: Visit) -> Response:
            if is_locked(visit):
                raise ProofNeeded
            return await change(visit)

        return explained(handler, lambda _: then)

    async def show(visit: Visit) -> Response:
        return page(visit)

    async def change_setting(visit: Visit) -> Response:
        name = visit.field("name")
        setting = find_setting(name)
        change = setting.to(setting.parse(name, visit.field("value")))
        proven = unlocking.is_proven(visit)
        _, needs_proof, warning = weigh_change(store, change)
        if needs_proof and not proven:
            raise ProofNeeded
        if warning and not visit.field("warned"):
            asked = {"name": name, "value": visit.field("value"), "warning": warning}
            return visit.page("moving.html", None, 409, title="Change the address?", **asked)
        async with patient_transaction(store):
            before = store.owner.settings().public_url
            if change_settings(store, change, proven).public_url != before == visit.site.origin:
                context.address_left = before, context.now_ms() + _OLD_ADDRESS_MS
        context.requests_changed.notify()
        context.outbox_changed.notify()
        with trio.move_on_after(_SYNC_SECONDS):
            if not await bridges.push_settings():
                return go_to("/settings", "saved", name)
        return go_to("/settings", "unconfirmed", name)

    async def set_password(visit: Visit) -> Response:
        if visit.form.get("again", visit.field("new")) != visit.field("new"):
            raise Refused("The two passwords differ.", "Type them again.")
        password_hash = await proof.hash(visit.field("new"))
        async with changing_credentials(visit):
            replace_password(store, password_hash)
            visit.sign_in()
        return go_to("/settings", "password")

    async def passkey_options(visit: Visit) -> Response:
        if is_locked(visit):
            return Detour("/confirm")
        options = proof.passkeys.options("create", visit.browser, visit.site)
        return Response(options, media_type="application/json")

    async def add_passkey(visit: Visit) -> Response:
        name = one_line(visit.field("name").strip(), 60) or "Passkey"
        async with changing_credentials(visit):
            proof.passkeys.add(visit.field("passkey"), name, visit.browser, visit.site)
        return go_to("/settings", "passkey")

    async def remove_passkey(visit: Visit) -> Response:
        async with changing_credentials(visit):
            if credentials.count() == 1 and not store.owner.settings().policy.high_risk_by_text:
                raise Refused("That is your only way to allow Tier C.", "Set a password first.")
            for passkey in credentials.passkeys():
                if passkey.id.hex() == visit.field("passkey"):
                    credentials.remove_passkey(passkey.id)
                    store.tokens.end_access()  # The device that held it may be signed in.
                    visit.sign_in()
        return go_to("/settings", "passkey-removed")

    async def open_by_name(visit: Visit) -> Response:
        """It is a GET because a form may not lead to another origin."""
        if visit.site.is_secure or visit.request.headers.get("sec-fetch-site") != "same-origin":
            return go_to("/settings")
        async with patient_transaction(store):
            path = new_sign_in_path(context)
        return go_to(f"http://localhost:{context.port}{path}?to=settings")

    pages.get("/settings", show)
    pages.post("/settings", explained(change_setting, _describe_setting))
    pages.post("/settings/password", locked(set_password, "Then your new password is set."))
    pages.post("/settings/passkey", locked(add_passkey, "Then your new passkey is added."))
    pages.post("/settings/passkey/remove", locked(remove_passkey, "Then the passkey is removed."))
    pages.get("/settings/localhost", open_by_name)
    pages.post("/passkeys/create", passkey_options)


def _describe_setting(visit: Visit) -> str:
    setting = find_setting(name := visit.field("name"))
    value = setting.parse(name, visit.field("value"))
    return f"Then “{setting.title}” becomes: {spell(value)}"

"""Proving that it is the owner, by password or by passkey."""

from collections.abc import Callable

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from pagr.gateway.access import passwords
from pagr.gateway.access.passkeys import Passkeys
from pagr.gateway.access.sites import known_sites
from pagr.gateway.context import Context
from pagr.gateway.store.patience import patient_transaction
from pagr.gateway.web.visit import Visit


class Proof:
    def __init__(self, context: Context) -> None:
        self.passkeys = Passkeys(context)
        self._context = context
        self._store = context.store
        self._hashing = trio.CapacityLimiter(1)  # Each hash takes 64 MiB.

    def ask(
        self, visit: Visit, title: str, error: PagrError | None = None, then: str | None = None
    ) -> Response:
        """`then` says what the proof will lead to."""
        credentials = self._store.credentials
        sites = known_sites(self._store.owner.settings().public_url, self._context.port)
        return visit.page(
            "prove.html",
            error,
            title=title,
            then=then,
            passkey_origins=[site.origin for site in sites if credentials.passkeys(site.name)],
            passkey_names=sorted({passkey.site for passkey in credentials.passkeys()}),
            has_password=bool(credentials.password_hash()),
            has_passkey=bool(credentials.passkeys(visit.site.name)),
        )

    async def check(
        self, visit: Visit, purpose: str, grant: Callable[[], None] = lambda: None
    ) -> None:
        """Each purpose counts its own guesses, so a stranger at sign-in cannot block a step-up.

        `grant` writes what the proof earns, in a transaction in which the proof still holds.
        """
        store = self._store
        if response := visit.field("passkey"):
            async with patient_transaction(store):
                if not self.passkeys.proves_owner(response, visit.browser, visit.site):
                    raise Refused("That passkey was not accepted.", "Try again.")
                grant()
            return
        async with patient_transaction(store):
            attempt = store.attempts.begin(purpose, passwords.GUESSES, self._context.wall_ms())
            stored = store.credentials.password_hash()
        right = stored is not None and await trio.to_thread.run_sync(
            passwords.matches, stored, visit.field("password"), limiter=self._hashing
        )
        async with patient_transaction(store):
            if not right or stored != store.credentials.password_hash():
                raise Refused("That is not the password.", "Try again.")
            store.attempts.forgive(attempt)
            grant()

    async def hash(self, password: str) -> str:
        return await trio.to_thread.run_sync(
            passwords.hash_password, password, limiter=self._hashing
        )

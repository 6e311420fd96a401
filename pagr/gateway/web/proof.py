"""Proving that it is the owner, by password or by passkey."""

import trio
from starlette.responses import Response

from events.errors import PagrError, Refused
from pagr.gateway.access import passwords
from pagr.gateway.access.passkeys import Passkeys
from pagr.gateway.context import Context
from pagr.gateway.web.visit import Visit


class Proof:
    def __init__(self, context: Context) -> None:
        self.passkeys = Passkeys(context)
        self._context = context
        self._store = context.store
        self._hashing = trio.CapacityLimiter(1)  # Each hash takes 64 MiB.

    def ask(self, visit: Visit, title: str, error: PagrError | None = None) -> Response:
        credentials = self._store.credentials
        return visit.page(
            "prove.html",
            error,
            title=title,
            has_password=bool(credentials.password_hash()),
            has_passkey=bool(credentials.passkeys(visit.site.name)),
        )

    async def check(self, visit: Visit, purpose: str) -> None:
        """Each purpose counts its own guesses, so a stranger at sign-in cannot block a step-up."""
        if response := visit.field("passkey"):
            if not self.passkeys.proves_owner(response, visit.browser, visit.site):
                raise Refused("That passkey was not accepted.", "Try again.")
            return
        attempt = self._store.attempts.begin(purpose, passwords.GUESSES, self._context.wall_ms())
        stored = self._store.credentials.password_hash()
        right = stored is not None and await trio.to_thread.run_sync(
            passwords.matches, stored, visit.field("password"), limiter=self._hashing
        )
        if not right or stored != self._store.credentials.password_hash():
            raise Refused("That is not the password.", "Try again.")
        self._store.attempts.forgive(attempt)

    async def hash(self, password: str) -> str:
        return await trio.to_thread.run_sync(
            passwords.hash_password, password, limiter=self._hashing
        )

"""Making and checking passkeys. Each must verify its user, since it stands in for the password.

The library is loaded at first use, since it takes a tenth of the gateway's memory.
"""

from typing import Literal

from actors.bounded import Bounded
from events.errors import Refused
from pagr.gateway.access.sites import WebAddress
from pagr.gateway.context import Context
from pagr.gateway.store.credentials import Passkey

Ceremony = Literal["create", "get"]

_CHALLENGE_MS = 300_000
_MOST_CHALLENGES = 1000


def _rejections() -> tuple[type[Exception], ...]:
    """The library lets some malformed input through as Python's own errors."""
    from webauthn.helpers.exceptions import WebAuthnException

    return WebAuthnException, ValueError, TypeError, LookupError, RecursionError


class Passkeys:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._credentials = context.store.credentials
        self._challenges = Bounded[tuple[str, Ceremony], tuple[bytes, int]](_MOST_CHALLENGES)

    def options(self, ceremony: Ceremony, browser: str, site: WebAddress) -> str:
        """JSON for the browser's `navigator.credentials`."""
        import webauthn
        from webauthn.helpers.structs import (
            AuthenticatorSelectionCriteria,
            PublicKeyCredentialDescriptor,
            ResidentKeyRequirement,
            UserVerificationRequirement,
        )

        challenge = self._context.entropy.random_bytes(32)
        self._challenges[browser, ceremony] = challenge, self._context.now_ms() + _CHALLENGE_MS
        known = [PublicKeyCredentialDescriptor(k.id) for k in self._credentials.passkeys(site.name)]
        verified = UserVerificationRequirement.REQUIRED
        if ceremony == "get":
            return webauthn.options_to_json(
                webauthn.generate_authentication_options(
                    rp_id=site.name,
                    challenge=challenge,
                    allow_credentials=known,
                    user_verification=verified,
                )
            )
        return webauthn.options_to_json(
            webauthn.generate_registration_options(
                rp_id=site.name,
                rp_name="Pagr",
                user_id=self._context.store.owner.user_id().encode(),
                user_name="Pagr",
                challenge=challenge,
                exclude_credentials=known,
                authenticator_selection=AuthenticatorSelectionCriteria(
                    resident_key=ResidentKeyRequirement.PREFERRED, user_verification=verified
                ),
            )
        )

    def add(self, response: str, name: str, browser: str, site: WebAddress) -> None:
        import webauthn

        try:
            made = webauthn.verify_registration_response(
                credential=response,
                expected_challenge=self._spend_challenge(browser, "create"),
                expected_rp_id=site.name,
                expected_origin=site.origin,
                require_user_verification=True,
            )
        except _rejections():
            raise Refused("That passkey was not accepted.", "Try again.") from None
        key, now_ms = made.credential_public_key, self._context.wall_ms()
        self._credentials.save_passkey(
            Passkey(made.credential_id, key, made.sign_count, site.name, name, now_ms)
        )

    def proves_owner(self, response: str, browser: str, site: WebAddress) -> bool:
        import webauthn
        from webauthn.helpers import parse_authentication_credential_json

        known = {passkey.id: passkey for passkey in self._credentials.passkeys(site.name)}
        try:
            challenge = self._spend_challenge(browser, "get")
            credential = parse_authentication_credential_json(response)
            passkey = known[credential.raw_id]
            proof = webauthn.verify_authentication_response(
                credential=credential,
                expected_challenge=challenge,
                expected_rp_id=site.name,
                expected_origin=site.origin,
                credential_public_key=passkey.public_key,
                credential_current_sign_count=passkey.sign_count,
                require_user_verification=True,
            )
        except _rejections():
            return False
        self._credentials.save_passkey(passkey._replace(sign_count=proof.new_sign_count))
        return True

    def _spend_challenge(self, browser: str, ceremony: Ceremony) -> bytes:
        challenge, until_ms = self._challenges.pop((browser, ceremony))
        if self._context.now_ms() >= until_ms:
            raise LookupError("the challenge has expired")
        return challenge

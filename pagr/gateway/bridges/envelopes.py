"""Signing commands for a bridge."""

from typing import Any

import msgspec

from events.canonical import canonical_json
from events.moments import to_iso
from events.signing import Signer
from events.wire.commands import Body, Envelope
from events.wire.frames import CommandFrame, KeySignature, encode_frame
from pagr.gateway.context import Context

KEY_ID = "gateway-1"

_LIFE_MS = 120_000


class Notary:
    def __init__(self, context: Context) -> None:
        self._context = context
        self._signer = Signer(context.store.owner.signing_seed())
        self._user_id = context.store.owner.user_id()
        self.server_keys = {KEY_ID: self._signer.public_key}

    def sign(self, message: bytes) -> KeySignature:
        return KeySignature(KEY_ID, self._signer.sign(message))

    def command(self, kind: type[Body], payload: Any, device_id: str, key: str) -> Body:
        now_ms, entropy = self._context.wall_ms(), self._context.entropy
        return kind(
            version=1,
            command_id=entropy.new_id("cmd"),
            user_id=self._user_id,
            device_id=device_id,
            issued_at=to_iso(now_ms),
            expires_at=to_iso(now_ms + _LIFE_MS),
            nonce=entropy.token(),
            idempotency_key=key,
            payload=payload,
        )

    def frame(self, body: Body) -> str:
        envelope = Envelope(body, KEY_ID, self._signer.sign(canonical_json(body)))
        return encode_frame(CommandFrame(msgspec.Raw(msgspec.json.encode(envelope))))

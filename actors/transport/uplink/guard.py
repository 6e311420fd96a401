"""The checks that a command passes before anything acts on it, in the protocol's order."""

from collections.abc import Iterable

import msgspec
from msgspec import Raw

from actors.transport.refusals import Rejected
from actors.transport.uplink.pairing import Pairing
from events.canonical import canonical_json
from events.moments import from_iso
from events.stored import CommandAccepted
from events.wire.commands import Body, Envelope, NamedEnvelope
from events.wire.frames import MALFORMED, KeySignature

_MINUTE_MS = 60_000
_MAX_SKEW_MS = 2 * _MINUTE_MS
_MAX_LIFE_MS = 15 * _MINUTE_MS
_REMEMBER_MS = 16 * _MINUTE_MS  # Longer than any command lives, so none outlasts its nonce.

_decode_envelope = msgspec.json.Decoder(Envelope).decode
_decode_name = msgspec.json.Decoder(NamedEnvelope).decode


def authenticate(raw: Raw, pairing: Pairing, now_ms: int) -> Body:
    """Schema, key, signature, device and time. Raises Rejected at the first that fails."""
    try:
        envelope = _decode_envelope(raw)
    except MALFORMED:
        raise Rejected("invalid_payload", _command_id_in(raw)) from None
    body = envelope.body
    claim = KeySignature(envelope.key_id, envelope.signature)
    if not pairing.vouches_for(canonical_json(body), claim):
        raise Rejected("bad_signature", body.command_id)
    if body.device_id != pairing.device_id:
        raise Rejected("wrong_device", body.command_id)
    issued, expires = from_iso(body.issued_at), from_iso(body.expires_at)
    if not (
        issued <= expires <= issued + _MAX_LIFE_MS and issued - _MAX_SKEW_MS <= now_ms < expires
    ):
        raise Rejected("expired", body.command_id)
    return body


def _command_id_in(raw: Raw) -> str | None:
    try:
        return _decode_name(raw).body.command_id
    except MALFORMED:
        return None


class ReplayMemory:
    """The nonces and command ids that have been used."""

    def __init__(self) -> None:
        self._by_id: dict[str, CommandAccepted] = {}
        self._nonces: set[str] = set()

    def restore(self, commands: Iterable[CommandAccepted]) -> None:
        for command in commands:
            self._remember(command)

    def is_resend(self, body: Body) -> bool:
        seen = self._by_id.get(body.command_id)
        return seen is not None and seen.nonce == body.nonce

    def spend(self, body: Body, now_ms: int) -> CommandAccepted:
        while self._by_id and (old := next(iter(self._by_id.values()))).keep_until_ms <= now_ms:
            del self._by_id[old.command_id]
            self._nonces.discard(old.nonce)
        if body.command_id in self._by_id or body.nonce in self._nonces:
            raise Rejected("replayed", body.command_id)
        kind, keep_until = str(body.__struct_config__.tag), from_iso(body.issued_at) + _REMEMBER_MS
        return self._remember(CommandAccepted(body.command_id, kind, body.nonce, keep_until))

    def _remember(self, command: CommandAccepted) -> CommandAccepted:
        self._by_id[command.command_id] = command
        self._nonces.add(command.nonce)
        return command

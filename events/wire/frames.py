"""The WebSocket's text messages: one JSON object each."""

from typing import Annotated

import msgspec
from msgspec import Meta, Raw

from events.base import DeviceId, Value
from events.wire.heads import LogHead
from events.wire.reports import Report

PROTOCOL_VERSION = 1
MAX_FRAME_BYTES = 256 << 10
AUTH_SECONDS = 20
HEARTBEAT_SECONDS = 20
SILENCE_SECONDS = 60

# What came after the first release. Each end sends only what the other says that it understands.
RULES = "rules"
INQUIRIES = "inquiries"  # With carrying on, showing details, and timeouts over an hour.
WORK = "work"  # Whether any is in progress, why a bridge leaves, and staying awake.
HEADS = "heads"
UNDERSTOOD = (RULES, INQUIRIES, WORK, HEADS)

CLOSE_POLICY_VIOLATION = 1008
CLOSE_TOO_BIG = 1009
CLOSE_REPLACED = 4000
CLOSE_AUTH_FAILED = 4001
CLOSE_TOO_OLD = 4002

Nonce = Annotated[str, Meta(min_length=32, max_length=256)]


class KeySignature(Value, frozen=True):
    key_id: str
    signature: str


class _Frame(Value, frozen=True, tag_field="kind", omit_defaults=True):
    pass


class AuthRequest(_Frame, frozen=True, tag="auth.request"):
    device_id: DeviceId
    challenge: Nonce | None = None  # Ours: the gateway signs it into `proof`.


class AuthChallenge(_Frame, frozen=True, tag="auth.challenge"):
    nonce: Nonce


class AuthResponse(_Frame, frozen=True, tag="auth.response"):
    device_id: DeviceId
    nonce: str
    signature: str
    bridge_version: str
    protocol_version: int


class AuthResult(_Frame, frozen=True, tag="auth.result"):
    ok: bool
    error: str | None = None
    server_keys: dict[str, str] | None = None
    server_keys_signature: KeySignature | None = None
    min_bridge_version: str | None = None
    proof: KeySignature | None = None
    understands: tuple[str, ...] = ()
    kept_head: LogHead | None = None


class CommandFrame(_Frame, frozen=True, tag="command"):
    envelope: Raw  # The guard validates it, so that a malformed one is refused on record.


class EventFrame(_Frame, frozen=True, tag="event"):
    event: Report


class Ping(_Frame, frozen=True, tag="ping"):
    pass


class Pong(_Frame, frozen=True, tag="pong"):
    pass


ToBridge = AuthChallenge | AuthResult | CommandFrame | Ping
ToGateway = AuthRequest | AuthResponse | EventFrame | Pong

_to_bridge: msgspec.json.Decoder[ToBridge] = msgspec.json.Decoder(ToBridge)
_to_gateway: msgspec.json.Decoder[ToGateway] = msgspec.json.Decoder(ToGateway)

# What decoding raises for bytes that are not the expected JSON.
MALFORMED = (msgspec.DecodeError, UnicodeError, RecursionError)


def encode_frame(frame: ToBridge | ToGateway) -> str:
    return msgspec.json.encode(frame).decode()


def frame_for_bridge(text: str) -> ToBridge | None:
    try:
        return _to_bridge.decode(text)
    except MALFORMED:
        return None


def frame_for_gateway(text: str) -> ToGateway | None:
    try:
        return _to_gateway.decode(text)
    except MALFORMED:
        return None

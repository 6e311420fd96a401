"""A made-up passkey, which is the same in every process."""

import json
from hashlib import sha256
from urllib.parse import urlsplit

from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from webauthn.helpers import bytes_to_base64url, encode_cbor

from tools.drivers.dashboard_client import Dashboard

_ID = b"a made-up passkey"
_KEY = Ed25519PrivateKey.from_private_bytes(sha256(_ID).digest())
_PRESENT_AND_VERIFIED, _WITH_NEW_KEY = 0x05, 0x40


def made_for(dashboard: Dashboard) -> str:
    """What a browser would post to add it."""
    as_cose = {1: 1, 3: -8, -1: 6, -2: _KEY.public_key().public_bytes_raw()}
    data = _authenticator_data(dashboard, _PRESENT_AND_VERIFIED | _WITH_NEW_KEY)
    data += bytes(16) + len(_ID).to_bytes(2) + _ID + encode_cbor(as_cose)
    attestation = encode_cbor({"fmt": "none", "attStmt": {}, "authData": data})
    return _credential(
        clientDataJSON=_client_data(dashboard, "create"), attestationObject=attestation
    )


def proof_for(dashboard: Dashboard) -> str:
    """What a browser would post to sign in with it."""
    data = _authenticator_data(dashboard, _PRESENT_AND_VERIFIED)
    client = _client_data(dashboard, "get")
    signature = _KEY.sign(data + sha256(client).digest())
    return _credential(clientDataJSON=client, authenticatorData=data, signature=signature)


def _authenticator_data(dashboard: Dashboard, flags: int) -> bytes:
    site = urlsplit(dashboard.origin).hostname or ""
    return sha256(site.encode()).digest() + bytes([flags]) + bytes(4)


def _client_data(dashboard: Dashboard, ceremony: str) -> bytes:
    challenge = dashboard.post(f"/passkeys/{ceremony}").json()["challenge"]
    data = {"type": f"webauthn.{ceremony}", "challenge": challenge, "origin": dashboard.origin}
    return json.dumps(data).encode()


def _credential(**response: bytes) -> str:
    name = bytes_to_base64url(_ID)
    encoded = {key: bytes_to_base64url(value) for key, value in response.items()}
    return json.dumps({"id": name, "rawId": name, "type": "public-key", "response": encoded})

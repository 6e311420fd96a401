"""Ed25519 signatures, and what each one covers."""

from collections.abc import Mapping

from cryptography.exceptions import InvalidSignature
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey, Ed25519PublicKey

from events.canonical import canonical_json, from_base64url, to_base64url


class Signer:
    def __init__(self, seed: bytes) -> None:
        self._key = Ed25519PrivateKey.from_private_bytes(seed)
        self.public_key = to_base64url(self._key.public_key().public_bytes_raw())

    def sign(self, message: bytes) -> str:
        return to_base64url(self._key.sign(message))


def is_signed(public_key: str, message: bytes, signature: str) -> bool:
    try:
        key = Ed25519PublicKey.from_public_bytes(from_base64url(public_key))
        key.verify(from_base64url(signature), message)
    except (InvalidSignature, ValueError):
        return False
    return True


def device_claim(device_id: str, nonce: str) -> bytes:
    return f"{device_id}.{nonce}".encode()


def gateway_claim(device_id: str, challenge: str) -> bytes:
    return f"pagr.gateway.v1:{device_id}.{challenge}".encode()


def key_set_claim(keys: Mapping[str, str]) -> bytes:
    return b"pagr.server-keys.v1:" + canonical_json(keys)

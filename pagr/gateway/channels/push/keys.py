"""The gateway's VAPID key (RFC 8292), and each push's encryption (RFC 8291)."""

import base64

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from pagr.gateway.store.owner import Owner

_AUTH_BYTES = 16
_POINT_BYTES = 65


def server_key(owner: Owner) -> ec.EllipticCurvePrivateKey:
    """Always the same, since every subscription is bound to it."""
    below_the_order = int.from_bytes(owner.key_for("web push")) >> 1
    return ec.derive_private_key(below_the_order + 1, ec.SECP256R1())


def public_server_key(owner: Owner) -> str:
    point = (
        server_key(owner).public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    )
    return base64.urlsafe_b64encode(point).decode().rstrip("=")


def check_keys(p256dh: bytes, auth: bytes) -> None:
    """Raises ValueError unless a push can be encrypted to them."""
    if (len(p256dh), len(auth)) != (_POINT_BYTES, _AUTH_BYTES):
        raise ValueError("a key has the wrong length")
    ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), p256dh)


def encrypt(
    plaintext: bytes,
    p256dh: bytes,
    auth: bytes,
    sender: ec.EllipticCurvePrivateKey | None = None,
    salt: bytes | None = None,
) -> bytes:
    """The sender's key and the salt are fresh unless they are given."""
    import http_ece

    sender = sender or ec.generate_private_key(ec.SECP256R1())
    return bytes(http_ece.encrypt(plaintext, salt, private_key=sender, dh=p256dh, auth_secret=auth))

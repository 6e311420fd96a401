"""A push service that holds Pagr to RFC 8030 and 8292, and decrypts as the phone would."""

import base64
import json
import re
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from email.message import Message
from typing import Any

import http_ece
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.asymmetric.utils import encode_dss_signature
from cryptography.hazmat.primitives.hashes import SHA256
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat

from tools.fakes.loopback import LoopbackHandler, LoopbackServer

HOSTS = ("fcm.googleapis.com", "web.push.apple.com")


def encoded(data: bytes) -> str:
    return base64.urlsafe_b64encode(data).decode().rstrip("=")


def decoded(text: str) -> bytes:
    return base64.urlsafe_b64decode(text + "==")


@dataclass
class Push:
    plaintext: bytes
    headers: Message

    @property
    def content(self) -> Any:
        return json.loads(self.plaintext)


@dataclass
class FakeSubscription:
    host: str
    server_key: str
    path: str = field(default_factory=lambda: f"/send/{secrets.token_urlsafe(24)}")
    key: ec.EllipticCurvePrivateKey = field(
        default_factory=lambda: ec.generate_private_key(ec.SECP256R1())
    )
    auth: bytes = field(default_factory=lambda: secrets.token_bytes(16))
    pushes: list[Push] = field(default_factory=list)  # Those that were accepted.
    status: int = 201  # What the service answers.
    refused: int = 0

    @property
    def endpoint(self) -> str:
        return f"https://{self.host}{self.path}"

    @property
    def keys(self) -> dict[str, str]:
        point = self.key.public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
        return {"p256dh": encoded(point), "auth": encoded(self.auth)}


class FakePush(LoopbackServer):
    def __init__(self) -> None:
        super().__init__(_Handler)
        self.violations: list[str] = []
        self.subscriptions: dict[str, FakeSubscription] = {}

    def subscribe(self, server_key: str, host: str = HOSTS[0]) -> FakeSubscription:
        subscription = FakeSubscription(host, server_key)
        self.subscriptions[subscription.path] = subscription
        return subscription

    def take(self, path: str, headers: Message, body: bytes) -> int:
        try:
            to = self.subscriptions[path]
            _check_headers(headers, to)
            _check_vapid(headers["Authorization"], to)
            assert len(body) <= 4096, "too large"
            plaintext = http_ece.decrypt(body, private_key=to.key, auth_secret=to.auth)
        except Exception as error:
            self.violations.append(repr(error))
            return 400
        status = to.status
        if status == 201:
            to.pushes.append(Push(plaintext, headers))
        else:
            to.refused += 1
        return status


def _check_headers(headers: Message, to: FakeSubscription) -> None:
    assert headers["Host"] == to.host, "Host"
    assert headers["Content-Encoding"] == "aes128gcm", "Content-Encoding"
    assert headers["TTL"].isdecimal(), "TTL"
    assert headers.get("Urgency", "normal") in ("very-low", "low", "normal", "high"), "Urgency"
    topic = headers.get("Topic", "none")
    assert re.fullmatch(r"[A-Za-z0-9_-]{1,32}", topic) and len(topic) % 4 != 1, "Topic"


def _check_vapid(authorization: str, to: FakeSubscription) -> None:
    """Without the library that signed it."""
    fields = re.fullmatch(r"vapid t=(([\w-]+)\.([\w-]+))\.([\w-]+), ?k=([\w-]+)", authorization)
    assert fields, "Authorization"
    signed, header, claims, signature, key = fields.groups()
    assert key == to.server_key, "not the key that was subscribed with"
    assert json.loads(decoded(header))["alg"] == "ES256", "alg"
    r, s = int.from_bytes(decoded(signature)[:32]), int.from_bytes(decoded(signature)[32:])
    public = ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), decoded(key))
    public.verify(encode_dss_signature(r, s), signed.encode(), ec.ECDSA(SHA256()))
    said = json.loads(decoded(claims))
    assert said["aud"] == f"https://{to.host}", "aud"
    assert 0 < said["exp"] - time.time() <= 86_400, "exp"
    assert said["sub"].startswith(("mailto:", "https:")) and "localhost" not in said["sub"], "sub"


class _Handler(LoopbackHandler):
    server: FakePush

    def serve(self, body: bytes) -> None:
        status = self.server.take(self.path, self.headers, body)
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Location", "/elsewhere")  # Following it is a violation.
            self.send_header("Retry-After", "1")
            self.send_header("Content-Length", "0")
            self.end_headers()

"""Twilio's X-Twilio-Signature."""

import base64
import hmac
from collections.abc import Iterable
from urllib.parse import urlsplit

Fields = Iterable[tuple[str, str]]


def signature(token: str, url: str, fields: Fields) -> str:
    signed = url + "".join(name + value for name, value in sorted(set(fields)))
    return base64.b64encode(hmac.digest(token.encode(), signed.encode(), "sha1")).decode()


def is_signed(token: str, url: str, fields: Fields, given: str) -> bool:
    """Twilio signs some addresses with their port and some without, so either counts."""
    address, pairs = urlsplit(url), list(fields)
    host = address.netloc.rpartition(":")[0] if address.port else address.netloc
    port = address.port or (443 if address.scheme == "https" else 80)
    urls = (address._replace(netloc=netloc).geturl() for netloc in (host, f"{host}:{port}"))
    expected = [signature(token, url, pairs).encode() for url in urls]
    return any(hmac.compare_digest(one, given.encode(errors="replace")) for one in expected)

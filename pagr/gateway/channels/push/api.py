"""Posting one push to its service (RFC 8030)."""

import hashlib
from urllib.parse import urlsplit

import httpx
import trio
from msgspec.structs import replace
from py_vapid import Vapid02

from pagr.gateway.channels.base import ChannelError, Host
from pagr.gateway.channels.push import keys
from pagr.gateway.channels.push.notifications import Notification, payload
from pagr.gateway.channels.push.phones import DROPPED, address_of, service_of
from pagr.gateway.channels.reaching import reaching
from pagr.gateway.store.subscriptions import Subscription
from pagr.net.http import http_client

_SECONDS = 10
_SIGNED_FOR_SECONDS = 12 * 3600
_SIGN_AGAIN_SECONDS = 3600  # Apple asks that it be no more often.
_NO_CONTACT = "mailto:pagr@example.com"  # One is required, and Apple refuses any at localhost.


class Dropped(ChannelError):
    """The subscription will never work again."""


class PushApi:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._vapid = Vapid02(keys.server_key(host.store.owner), conf={"no-strict": True})
        self._clients: dict[str, httpx.AsyncClient] = {}
        self._signed: dict[str, tuple[int, dict[str, str]]] = {}

    async def aclose(self) -> None:
        for client in list(self._clients.values()):
            await client.aclose()

    async def post(
        self, phone: Subscription, notification: Notification, life_seconds: int
    ) -> None:
        address = address_of(phone)
        service = service_of(address.endpoint)
        if service is None:
            raise Dropped("its address is not at a known push service")
        plaintext = payload(replace(notification, csrf=phone.csrf))
        body = keys.encrypt(plaintext, address.p256dh, address.auth)
        headers = self._authorization(service) | {
            "Content-Encoding": "aes128gcm",
            "Content-Type": "application/octet-stream",
            "TTL": str(life_seconds),
            "Urgency": "normal" if notification.silent else "high",
            # An outcome takes the place of a prompt that is still undelivered.
            "Topic": hashlib.sha256(address.auth + notification.tag.encode()).hexdigest()[:32],
        }
        if service not in self._clients:
            self._clients[service] = http_client(service, _SECONDS)
        client, name = self._clients[service], service.removeprefix("https://")
        with reaching(name), trio.fail_after(_SECONDS):
            async with client.stream(
                "POST", address.endpoint, content=body, headers=headers
            ) as got:
                _check(name, got)

    def _authorization(self, service: str) -> dict[str, str]:
        now = self._host.wall_ms() // 1000
        signed_at, headers = self._signed.get(service, (0, {}))
        if not (headers and 0 <= now - signed_at < _SIGN_AGAIN_SECONDS):
            site = urlsplit(self._host.store.owner.settings().public_url or "")
            is_named = site.scheme == "https" and "." in (site.hostname or "")
            contact = f"https://{site.hostname}" if is_named else _NO_CONTACT
            claims = {"aud": service, "sub": contact, "exp": now + _SIGNED_FOR_SECONDS}
            headers = self._vapid.sign(claims)
            self._signed[service] = now, headers
        return headers


def _check(name: str, response: httpx.Response) -> None:
    status = response.status_code
    if response.is_success:
        return
    if status in (404, 410):
        raise Dropped(DROPPED)
    if status == 429 or status >= 500:
        advice = response.headers.get("Retry-After", "")
        seconds = int(advice) if advice.isdecimal() and len(advice) < 10 else None
        raise ChannelError(f"{name} is busy or down (HTTP {status})", retry_after=seconds)
    if status in (401, 403):
        fix = "check this machine's clock, or turn notifications on again"
        raise ChannelError(f"{name} refused Pagr's signature (HTTP {status}); {fix}", lasting=True)
    # A redirect too: it could lead anywhere.
    raise ChannelError(f"{name} refused a notification (HTTP {status})", message_rejected=True)

"""Where a phone's pushes go, and when they must stop."""

import base64
import re
from urllib.parse import urlsplit

import msgspec

from events.base import Value
from pagr.gateway.channels.base import Host
from pagr.gateway.channels.push import KIND
from pagr.gateway.store.subscriptions import Subscription
from pagr.net.addresses import is_loopback

DROPPED = "its push service has dropped it"
SIGNED_OUT = "its sign-in has ended"
MOVED = "the dashboard's address has changed"

# A browser names the address, so without this list it could aim the gateway at any server.
_ENDPOINT = re.compile(
    r"(https://(?:fcm\.googleapis\.com|(?:[a-z0-9-]{1,63}\.){1,4}"
    r"(?:push\.apple\.com|push\.services\.mozilla\.com|notify\.windows\.com)))/[!-~]{1,2000}"
)


class PushConfig(Value, frozen=True):
    """Empty, since a change of it would unlink every phone."""


class Address(Value, frozen=True):
    endpoint: str  # A secret.
    p256dh: bytes
    auth: bytes
    origin: str  # Where the phone has the dashboard.


def service_of(endpoint: str) -> str | None:
    """Its origin, if that is a known push service."""
    found = _ENDPOINT.fullmatch(endpoint)
    return found[1] if found else None


def address_of(phone: Subscription) -> Address:
    return msgspec.json.decode(phone.address, type=Address)


def from_base64url(text: str) -> bytes:
    return base64.b64decode(text.rstrip("=") + "=" * (-len(text.rstrip("=")) % 4), b"-_", True)


def all_phones(host: Host) -> list[Subscription]:
    return host.store.subscriptions.all(KIND, host.wall_ms())


def is_local(phone: Subscription) -> bool:
    """Whether it is a browser that has the dashboard at a loopback address."""
    return is_loopback(urlsplit(address_of(phone).origin).hostname)


def why_off(host: Host, phone: Subscription) -> str | None:
    """None if it may be sent requests."""
    if phone.lost:
        return phone.lost
    if not phone.is_signed_in:
        return SIGNED_OUT
    origin, public_url = address_of(phone).origin, host.store.owner.settings().public_url
    return None if origin == public_url or is_local(phone) else MOVED

"""The addresses by which a browser may know the gateway."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from events.errors import BadUsage
from pagr.addresses import is_loopback

_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9._-]{0,251}[a-z0-9])?|[0-9a-f:.]{2,45}")
_USUAL_PORTS = {"http": 80, "https": 443}


class Site(NamedTuple):
    origin: str

    @property
    def name(self) -> str:
        return urlsplit(self.origin).hostname or ""

    @property
    def is_secure(self) -> bool:
        return self.origin.startswith("https:")

    @property
    def takes_passkeys(self) -> bool:
        with suppress(ValueError):
            return not ip_address(self.name)
        return True

    def is_host(self, header: str) -> bool:
        address = urlsplit(self.origin)
        usual = f"{address.netloc}:{_USUAL_PORTS[address.scheme]}"
        return header.lower() in (address.netloc, usual)


def known_sites(public_url: str | None, port: int) -> list[Site]:
    local = [Site(f"http://{host}:{port}") for host in ("127.0.0.1", "localhost", "[::1]")]
    return [Site(public_url), *local] if public_url else local


def as_origin(url: str) -> str:
    """As a browser would send it. Anything but a scheme, a host and a port is an error."""
    hint = "Give a scheme and a host with no path, as in https://pagr.example.com."
    unusable = BadUsage(f'"{url[:200]}" cannot be the public address.', hint)
    try:
        address = urlsplit(url.strip())
        name, port = (address.hostname or "").encode("idna").decode(), address.port
    except ValueError:
        raise unusable from None
    extras = address.path.strip("/") or address.query or address.fragment or "@" in address.netloc
    if address.scheme not in _USUAL_PORTS or extras or not _HOST_NAME.fullmatch(name):
        raise unusable
    if address.scheme == "http" and not is_loopback(name):
        cause = "Plain http:// would show your password to the network."
        raise BadUsage(cause, "Put a TLS proxy before the gateway, and give its https:// address.")
    host = f"[{name}]" if ":" in name else name
    suffix = "" if port in (None, _USUAL_PORTS[address.scheme]) else f":{port}"
    return f"{address.scheme}://{host}{suffix}"

"""Judging network addresses."""

import re
from ipaddress import ip_address
from urllib.parse import urlsplit

from events.errors import BadUsage

USUAL_PORTS = {"http": 80, "https": 443}
_HOST_NAME = re.compile(r"[a-z0-9]([a-z0-9._-]{0,251}[a-z0-9])?|[0-9a-f:.]{2,45}")


def is_loopback(host: str | None) -> bool:
    try:
        return host == "localhost" or ip_address(host or "").is_loopback
    except ValueError:
        return False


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
    if address.scheme not in USUAL_PORTS or extras or not _HOST_NAME.fullmatch(name):
        raise unusable
    if address.scheme == "http" and not is_loopback(name):
        cause = "Plain http:// would show your password to the network."
        raise BadUsage(cause, "Run `pagr expose`, or give a TLS proxy's https:// address.")
    host = f"[{name}]" if ":" in name else name
    suffix = "" if port in (None, USUAL_PORTS[address.scheme]) else f":{port}"
    return f"{address.scheme}://{host}{suffix}"

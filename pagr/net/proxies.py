"""Which proxy, if any, leads to a host."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from ipaddress import ip_address, ip_network
from urllib.parse import unquote_to_bytes, urlsplit
from urllib.request import getproxies, proxy_bypass

from events.text import one_line
from pagr.net.addresses import is_loopback

# GNOME's settings write "socks" for SOCKS5.
_PORTS = {"http": 80, "https": 443, "socks": 1080, "socks5": 1080, "socks5h": 1080}
_LONGEST_SOCKS_CREDENTIAL = 255


class ProxyTrouble(OSError):
    """Its message names the setting, and never holds the password."""


@dataclass(frozen=True)
class Proxy:
    setting: str
    scheme: str
    host: str
    port: int
    user: bytes = field(repr=False)
    password: bytes = field(repr=False)

    @property
    def is_socks(self) -> bool:
        return self.scheme.startswith("socks")

    def trouble(self, what: str) -> ProxyTrouble:
        host = f"[{self.host}]" if ":" in self.host else self.host
        address = one_line(f"{self.scheme}://{host}:{self.port}", 80)
        return ProxyTrouble(f"the proxy in {self.setting} ({address}) {what}")


def proxy_for(host: str, port: int, has_tls: bool) -> Proxy | None:
    """A setting that cannot be used raises ProxyTrouble: going round it could expose the person."""
    host = host.lower().rstrip(".")
    if is_loopback(host) or host.endswith(".localhost"):
        return None
    settings = getproxies()  # The variables in either case, or else macOS's own settings.
    kind = next(filter(settings.get, ("https" if has_tls else "http", "all")), None)
    exempt = settings.get("no", "").lower().replace(",", " ").split()
    if not kind or any(_covers(entry, host, port) for entry in exempt) or proxy_bypass(host):
        return None
    variables = (f"{kind}_proxy", f"{kind}_proxy".upper())
    setting = next(filter(os.environ.get, variables), "the system's settings")
    return _read(setting, settings[kind].strip())


def _covers(entry: str, host: str, port: int) -> bool:
    """The forms of NO_PROXY that curl and Go take, of which urllib knows only some."""
    name = entry.rpartition("://")[2].removesuffix(f":{port}").strip("*.[]")
    with suppress(ValueError):
        return ip_address(host) in ip_network(name, strict=False)
    return entry == "*" or host == name or host.endswith(f".{name}")


def _read(setting: str, value: str) -> Proxy:
    # None of a bad value is shown, since there is no telling which part is the password.
    unreadable = ProxyTrouble(
        f"{setting} is not a proxy's address; write it as http://HOST:PORT or socks5://HOST:PORT,"
        " with any USER:PASSWORD@ percent-encoded"
    )
    try:
        url = urlsplit(value if "://" in value else f"http://{value}")
        host, port = url.hostname, url.port
    except ValueError:
        raise unreadable from None
    if not (url.scheme and host) or "@" in url.path + url.query + url.fragment:
        raise unreadable
    if url.scheme not in _PORTS:
        raise ProxyTrouble(
            f"{setting} names a {url.scheme[:20]}:// proxy, and Pagr can use only"
            " http://, https://, socks5:// and socks5h://"
        )
    user, password = (unquote_to_bytes(os.fsencode(s or "")) for s in (url.username, url.password))
    proxy = Proxy(setting, url.scheme, host, port or _PORTS[url.scheme], user, password)
    fits_socks = all(s.isascii() and len(s) <= _LONGEST_SOCKS_CREDENTIAL for s in (user, password))
    if proxy.is_socks and not fits_socks:
        raise proxy.trouble("needs a user name and a password of at most 255 ASCII characters")
    return proxy

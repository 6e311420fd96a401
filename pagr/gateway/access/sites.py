"""The addresses by which a browser may know the gateway."""

from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import urlsplit

from pagr.net.addresses import USUAL_PORTS


class WebAddress(NamedTuple):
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
        usual = f"{address.netloc}:{USUAL_PORTS[address.scheme]}"
        return header.lower() in (address.netloc, usual)


def known_sites(public_url: str | None, port: int) -> list[WebAddress]:
    local = [WebAddress(f"http://{host}:{port}") for host in ("127.0.0.1", "localhost", "[::1]")]
    return [WebAddress(public_url), *local] if public_url else local

"""The one way to make an HTTP client."""

import ssl
from typing import Any

import httpcore
import httpx
import trio
from httpcore._backends.trio import TrioStream

from pagr.net import tls
from pagr.net.streams import open_route


def http_client(
    base_url: str,
    timeout: float | None,
    auth: tuple[str, str] | None = None,
    trust: ssl.SSLContext | None = None,
) -> httpx.AsyncClient:
    """For one server. A proxy setting that cannot be used fails each request, and never this."""
    trust = (trust or tls.client_context(None)) if httpx.URL(base_url).scheme == "https" else None
    return httpx.AsyncClient(
        base_url=base_url, timeout=timeout, auth=auth, transport=_Transport(trust), trust_env=False
    )


class _Transport(httpx.AsyncHTTPTransport):
    def __init__(self, trust: ssl.SSLContext | None) -> None:
        # httpx has no option for how its pool connects, and its own proxy rules are not ours.
        self._pool = httpcore.AsyncConnectionPool(
            trust, max_connections=100, keepalive_expiry=5, network_backend=_Backend(trust)
        )


class _Backend(httpcore.AsyncNetworkBackend):
    def __init__(self, trust: ssl.SSLContext | None) -> None:
        self._trust = trust

    async def connect_tcp(
        self, host: str, port: int, timeout: float | None = None, *_: Any, **__: Any
    ) -> httpcore.AsyncNetworkStream:
        try:
            with trio.fail_after(timeout or float("inf")):
                return TrioStream(await open_route(host, port, self._trust))
        except trio.TooSlowError as error:
            raise httpcore.ConnectTimeout from error
        except (OSError, ValueError) as error:
            raise httpcore.ConnectError from error

"""The one way to open a connection, so that all follow the same proxy rules."""

import ssl
from typing import Any

import trio
from python_socks import ProxyConnectionError, ProxyError, ProxyTimeoutError, ProxyType
from python_socks.async_.trio.v2 import Proxy as Tunneller

from pagr.net import tls
from pagr.net.proxies import Proxy, proxy_for

Stream = trio.SocketStream | trio.SSLStream[Any]

# Less than any caller waits, so that a silent proxy is named as the cause.
PROXY_SECONDS: float = 10

_PROXY_WANTS_CREDENTIALS = 407


async def open_stream(host: str, port: int, trust: ssl.SSLContext | None) -> Stream:
    """With TLS, unless `trust` is None. A bad certificate fails here, and not at the first read."""
    stream = await open_route(host, port, trust)
    if trust is None:
        return stream
    try:
        secured = trio.SSLStream(stream, trust, server_hostname=host, https_compatible=True)
        await secured.do_handshake()
    except BaseException:
        await trio.aclose_forcefully(stream)
        raise
    return secured


async def open_route(host: str, port: int, trust: ssl.SSLContext | None) -> Stream:
    """For a caller that begins TLS itself. `trust` is None if it will not."""
    proxy = proxy_for(host, port, has_tls=trust is not None)
    if proxy is None:
        return await trio.open_tcp_stream(host, port)
    tunneller = Tunneller(
        ProxyType.SOCKS5 if proxy.is_socks else ProxyType.HTTP,
        proxy.host,
        proxy.port,
        proxy.user.decode("latin-1"),  # The library turns these back into the same bytes.
        proxy.password.decode("latin-1"),
        rdns=True,  # Even for socks5://: behind a proxy, names often resolve nowhere else.
        proxy_ssl=(trust or tls.client_context(None)) if proxy.scheme == "https" else None,
    )
    try:
        return (await tunneller.connect(host, port, timeout=PROXY_SECONDS)).trio_stream
    except (ProxyError, OSError, ValueError, trio.BrokenResourceError) as error:
        raise proxy.trouble(_what_it_did(proxy, host, error)) from None


def _what_it_did(proxy: Proxy, host: str, error: Exception) -> str:
    """Never in the proxy's own words, which could repeat the password."""
    if isinstance(error, ProxyTimeoutError):
        return "did not answer in time"
    if isinstance(error, ProxyConnectionError) or isinstance(tls.root_cause(error), ssl.SSLError):
        return f"cannot be used: {tls.in_words(error)}"
    code = error.error_code if isinstance(error, ProxyError) else None
    if code == _PROXY_WANTS_CREDENTIALS or (proxy.is_socks and "authentication" in str(error)):
        has_both = proxy.user and proxy.password
        return (
            "refused the user name and password" if has_both else "wants a user name and password"
        )
    if code:
        why = str(error).lower() if proxy.is_socks else f"HTTP {code}"
        return f"did not connect to {host} ({why})"
    return f"does not work as {'a SOCKS5' if proxy.is_socks else 'an HTTP'} proxy"

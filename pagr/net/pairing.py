"""The machine's half of pairing. Until it is paired, nothing that the server says is trusted."""

import platform
import re
import ssl
import sys
from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar
from urllib.parse import urlsplit

import httpx
import msgspec
import trio

from events.errors import BadUsage, NotPaired, PagrError
from events.wire import pairing as wire
from events.wire.frames import MALFORMED, PROTOCOL_VERSION
from pagr import __version__
from pagr.net import tls
from pagr.net.addresses import as_origin, is_loopback
from pagr.net.http import http_client
from pagr.net.proxies import ProxyTrouble

T = TypeVar("T")

_POLL_SECONDS = 2
_PAIRING_SECONDS = 600
_REPLY_SECONDS = 20
_WITHDRAWAL_SECONDS = 3
_MAX_REPLY_BYTES = 64 << 10
_CODE = re.compile(r"[A-Za-z0-9-]{4,32}")
_AGAIN = "Run `pagr connect` again for a new code."
_CHECK_ADDRESS = "Give the address at which the gateway's dashboard opens."
_ENDINGS = {
    "expired": "The code expired before it was confirmed.",
    "rejected": "The pairing was rejected.",
    "used": "That code has been used already.",
}


class _Passing(PagrError):
    """A fault that may be gone by the next poll."""


def gateway_origin(typed: str) -> str:
    """Takes the dashboard's address, the WebSocket's, or a bare host name."""
    hint = "Give a scheme and a host, as in https://pagr.example.com."
    unusable = BadUsage(f'"{typed[:200]}" is not a gateway\'s address.', hint)
    text = re.sub(r"(?i)\Aws(s?)://", r"http\1://", typed.strip())
    text = re.sub(r"/(v1/bridge|devices)/?\Z", "", text if "://" in text else f"https://{text}")
    try:
        address = urlsplit(text)
    except ValueError:
        raise unusable from None
    if address.scheme == "http" and address.hostname and not is_loopback(address.hostname):
        raise BadUsage(
            "Plain http:// and ws:// are refused, except on loopback.",
            "Give a TLS proxy's https:// address, or one from `pagr expose` on that machine.",
        )
    try:
        return as_origin(text)
    except BadUsage:
        raise unusable from None


async def pair(
    origin: str, name: str, public_key: str, trust: ssl.SSLContext, show: Callable[[str], None]
) -> wire.PairingStatus:
    """Returns a completed pairing with every field set. `show` is given the code."""
    start = wire.PairingStart(
        public_key, name, sys.platform, platform.release(), __version__, PROTOCOL_VERSION
    )
    async with http_client(origin, None, trust=trust) as http:
        offer = await _call(http, origin, wire.START_ROUTE, wire.PairingOffer, start)
        if not _CODE.fullmatch(offer.code):
            raise _not_a_gateway(origin, "its pairing code is not one")
        route = wire.STATUS_ROUTE.format(pairing_id=offer.pairing_id)
        try:
            show(offer.code)
            return await _await_confirmation(http, origin, route)
        except KeyboardInterrupt:
            with trio.move_on_after(_WITHDRAWAL_SECONDS), suppress(httpx.HTTPError, OSError):
                async with http.stream("DELETE", origin + route):
                    pass  # Whatever it says. An earlier gateway has no such route.
            raise


async def _await_confirmation(
    http: httpx.AsyncClient, origin: str, route: str
) -> wire.PairingStatus:
    fault: PagrError | None = None
    with trio.move_on_after(_PAIRING_SECONDS):
        while True:
            try:
                status, fault = await _call(http, origin, route, wire.PairingStatus), None
            except _Passing as passing:
                fault = passing
            else:
                if status.status != "pending":
                    return _completed(origin, status)
            await trio.sleep(_POLL_SECONDS)
    raise fault or NotPaired(_ENDINGS["expired"], _AGAIN)


def _completed(origin: str, status: wire.PairingStatus) -> wire.PairingStatus:
    if status.status != "completed":
        raise NotPaired(_ENDINGS[status.status], _AGAIN)
    if not (status.device_id and status.user_id and status.gateway_url and status.server_keys):
        raise _not_a_gateway(origin, "its reply lacks an id, an address or a key")
    try:
        link = urlsplit(status.gateway_url)
        is_usable = link.scheme in ("ws", "wss") and link.hostname and link.port != 0
    except ValueError:
        is_usable = False
    if not (is_usable and re.fullmatch(r"[!-~]{1,500}", status.gateway_url)):
        raise _not_a_gateway(origin, "it names no WebSocket address")
    # A gateway that was reached over TLS may not step down from it, even to loopback.
    if link.scheme == "ws" and not (origin.startswith("http:") and is_loopback(link.hostname)):
        raise PagrError(
            f"The gateway names the plain address {status.gateway_url}, which is refused.",
            "Set its public-url to its https:// address, and have the proxy pass on Host.",
        )
    return status


async def _call(
    http: httpx.AsyncClient, origin: str, route: str, shape: type[T], body: object = None
) -> T:
    method, content = ("POST", msgspec.json.encode(body)) if body else ("GET", None)
    headers = {"Content-Type": "application/json", "Accept-Encoding": "identity"}
    request, reply = (
        http.build_request(method, origin + route, content=content, headers=headers),
        b"",
    )
    try:
        with trio.fail_after(_REPLY_SECONDS):
            response = await http.send(request, stream=True)
            try:
                if response.status_code != 200:
                    raise _refusal(origin, response)
                async for chunk in response.aiter_raw():  # Raw, so nothing can inflate.
                    reply += chunk
                    if len(reply) > _MAX_REPLY_BYTES:
                        raise _not_a_gateway(origin, "its reply is far too large")
            finally:
                await response.aclose()
    except trio.TooSlowError:
        raise _unreachable(origin, TimeoutError("it did not answer in time")) from None
    except (httpx.HTTPError, OSError) as error:
        raise _unreachable(origin, error) from None
    try:
        return msgspec.json.decode(reply, type=shape)
    except MALFORMED:
        raise _not_a_gateway(origin, "its reply is not Pagr's") from None


def _unreachable(origin: str, error: Exception) -> PagrError:
    hint = "Check the address, and that `pagr gateway serve` and its proxy are running."
    if isinstance(tls.root_cause(error), ProxyTrouble):
        hint = (
            "Mend that proxy or its setting. To go without it, add the gateway's host to NO_PROXY."
        )
    elif isinstance(tls.root_cause(error), ssl.SSLCertVerificationError):
        hint = "Use the name on the certificate. For a private authority, pass --ca-file."
    elif isinstance(tls.root_cause(error), ssl.SSLError):
        hint = "Give the TLS proxy's address. The gateway's own port speaks http://, on loopback."
    return _Passing(f"Cannot reach {origin}: {tls.in_words(error)}.", hint)


def _refusal(origin: str, response: httpx.Response) -> PagrError:
    match response.status_code:
        case 409:
            return NotPaired(_ENDINGS["used"], _AGAIN)
        case 410:
            return NotPaired(_ENDINGS["expired"], _AGAIN)
        case 421:
            return PagrError(
                f"The gateway is not set up to answer at {origin}.",
                f"On its machine, run `pagr settings set public-url {origin}`.",
            )
        case 426:
            hint = "Install the same version of Pagr on both machines."
            return PagrError("The gateway speaks another version of the protocol.", hint)
        case 429:
            wait = response.headers.get("retry-after", "")
            when = f"{wait} seconds" if re.fullmatch(r"[0-9]{1,5}", wait) else "a minute"
            return _Passing("The gateway has had too many attempts.", f"Try again in {when}.")
        case code if 300 <= code < 400:
            return PagrError(f"{origin} redirects, and pairing never follows.", _CHECK_ADDRESS)
        case code if code >= 500:
            hint = "Check that `pagr gateway serve` is running behind the proxy."
            return _Passing(f"{origin} is failing, with HTTP {code}.", hint)
    return _not_a_gateway(origin, f"it answered HTTP {response.status_code}")


def _not_a_gateway(origin: str, cause: str) -> PagrError:
    return PagrError(f"{origin} is not a Pagr gateway: {cause}.", _CHECK_ADDRESS)

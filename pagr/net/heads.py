"""Asking another machine's gateway for the heads that it keeps. Both ends sign."""

import secrets
import ssl

import httpx
import msgspec
import trio
from msgspec.structs import replace

from actors.transport.uplink.pairing import Pairing
from events.errors import NotPaired, NotRunning, PagrError, Refused
from events.wire.frames import MALFORMED, KeySignature
from events.wire.heads import HEADS_ROUTE, HeadsQuery, HeadsReply, KeptHeads, LogHead
from pagr.net import tls
from pagr.net.http import http_client

_REPLY_SECONDS = 5
_MAX_REPLY_BYTES = 64 << 10


async def ask_for_heads(
    origin: str, pairing: Pairing, trust: ssl.SSLContext | None, accept: tuple[LogHead, ...]
) -> KeptHeads:
    """Raises NotRunning if it is out of reach, and Refused if it is too old."""
    query = HeadsQuery(pairing.device_id, secrets.token_hex(16), accept)
    query = replace(query, signature=pairing.device_key.sign(query.claim()))
    try:
        with trio.fail_after(_REPLY_SECONDS):
            status, body = await _post(origin, trust, msgspec.json.encode(query))
    except trio.TooSlowError:
        raise _unreachable(origin, "it did not answer in time") from None
    except (httpx.HTTPError, OSError) as error:
        raise _unreachable(origin, tls.in_words(error)) from None
    if status in (404, 405):
        message = f"{origin} has no route for heads, as with an earlier release."
        raise Refused(message, "Upgrade Pagr on the gateway's machine.")
    if status == 401:
        hint = f"To pair it again, run `pagr connect --force {origin}`."
        raise NotPaired(f"{origin} does not accept this machine's key.", hint)
    if status != 200:
        raise _unreachable(origin, f"it answered HTTP {status}")
    try:
        reply = msgspec.json.decode(body, type=HeadsReply)
        proof = KeySignature(reply.key_id, reply.signature)
        if pairing.vouches_for(query.reply_claim(bytes(reply.heads)), proof):
            return msgspec.json.decode(reply.heads, type=KeptHeads)
    except MALFORMED:
        raise _unreachable(origin, "its reply is not Pagr's") from None
    raise _unreachable(origin, "what answers there does not hold the pinned key")


async def _post(origin: str, trust: ssl.SSLContext | None, content: bytes) -> tuple[int, bytes]:
    headers, body = {"Content-Type": "application/json", "Accept-Encoding": "identity"}, b""
    async with (
        http_client(origin, None, trust=trust) as http,
        http.stream("POST", HEADS_ROUTE, content=content, headers=headers) as response,
    ):
        async for chunk in response.aiter_raw():  # Raw, so nothing can inflate.
            body += chunk[: _MAX_REPLY_BYTES - len(body)]
    return response.status_code, body


def _unreachable(origin: str, cause: str) -> PagrError:
    hint = "Check the network, and that the gateway is running."
    return NotRunning(f"Cannot reach {origin}: {cause}.", hint)

"""The steps of `pagr channel add` that need no gateway. `spec.Linker` has the rest."""

import os
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import TypeVar

import httpx
import trio
import typer

from events.errors import BadUsage, PagrError
from pagr.gateway.channels.base import Channel, ChannelError
from pagr.net.addresses import is_loopback
from pagr.system.terminal import is_interactive

C = TypeVar("C", bound=Channel)
T = TypeVar("T")

LINK_SECONDS = 900

_CHECK_ROUTE = (
    "Check --api-url, the network and any proxy. SSL_CERT_FILE names a private authority."
)


def trusted_address(api_url: str) -> str:
    try:
        url = httpx.URL(api_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    is_private = url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
    if not (url.host and is_private) or url.userinfo or url.query or url.fragment:
        raise BadUsage(
            "--api-url is not an address that can be trusted with the token.",
            "Give an https:// address, or an http:// one on this machine, with no password in it.",
        )
    return api_url.rstrip("/")


def read_secret(variables: list[str], question: str, optional: bool = False) -> str:
    """From the first variable that is set, or else a hidden prompt. Empty if there is neither."""
    secret = next(filter(None, map(os.environ.get, variables)), "")
    if not secret and is_interactive():
        default = "" if optional else None
        secret = typer.prompt(question, default, hide_input=True, show_default=False)
    return secret.strip()


def try_channel(channel: C, step: Callable[[C], Awaitable[T]], failure: str, hint: str) -> T:
    """Run one step against the service, and close the channel."""

    async def run() -> T:
        async with aclosing(channel):
            return await step(channel)

    try:
        return trio.run(run)
    except ChannelError as error:
        if error.unreachable:
            hint = _CHECK_ROUTE
        raise PagrError(f"{failure}: {error}.", hint) from None

"""The steps that every `pagr channel add` shares."""

import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import aclosing, closing, contextmanager
from typing import TypeVar

import httpx
import msgspec
import trio
import typer

from events.base import Value
from events.errors import BadUsage, PagrError
from pagr import control
from pagr.addresses import is_loopback
from pagr.cli.output import is_interactive, say, warn
from pagr.cli.where import need_own_gateway
from pagr.clock import wall_ms
from pagr.gateway.channels.base import Channel, ChannelError
from pagr.gateway.local import open_store
from pagr.gateway.store.database import Store
from pagr.home import Home
from pagr.processes import wait_for

C = TypeVar("C", bound=Channel)
T = TypeVar("T")

LINK_SECONDS = 900


def prepare(home: Home, api_url: str) -> str:
    """Checks that a gateway is there to hear the person. Returns the address, tidied."""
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
    need_own_gateway(home, "the channels", running=True)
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
        raise PagrError(f"{failure}: {error}.", hint) from None


@contextmanager
def offering_link(home: Home, kind: str, config: Value, code: str) -> Iterator[None]:
    """Inside, tell the person what to do. Leaving waits until they have sent `code`."""
    with closing(open_store(home)) as store:
        with store.transaction():
            stored = msgspec.json.encode(config).decode()
            store.channels.offer_link(kind, stored, code, wall_ms() + LINK_SECONDS * 1000)
        control.call(home, "gateway", "channels.reload")
        yield
        sys.stdout.flush()
        try:
            _await_person(home, store, kind, code)
        except KeyboardInterrupt:
            say("\nStopped waiting. You can still finish until the code is 15 minutes old.")
            raise


def _await_person(home: Home, store: Store, kind: str, code: str) -> None:
    reported: set[str] = set()
    again = f"Run `pagr channel add {kind}` again."

    def linked() -> bool:
        record = store.channels.find(kind)
        if record is None or record.link_code not in (code, None):
            raise PagrError("This link was withdrawn.", again)
        problem = control.call(home, "gateway", "status")["channelProblems"].get(kind)
        if problem and problem not in reported:
            reported.add(problem)
            warn(problem)
        return record.link_code is None

    if not wait_for(linked, LINK_SECONDS, step=0.1):
        raise PagrError("The phone did not answer in time.", again)

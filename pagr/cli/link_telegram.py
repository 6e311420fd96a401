"""The steps of `pagr channel add telegram`."""

import os
import re
import secrets
import sys
from contextlib import aclosing, closing

import httpx
import msgspec
import segno
import trio
import typer

from events.errors import BadUsage, PagrError
from pagr import control
from pagr.addresses import is_loopback
from pagr.cli.output import done, is_interactive, say, warn
from pagr.cli.where import need_own_gateway
from pagr.clock import wall_ms
from pagr.gateway.channels.base import ChannelError
from pagr.gateway.channels.telegram import Telegram, TelegramConfig
from pagr.gateway.local import open_store
from pagr.gateway.store.database import Store
from pagr.home import Home
from pagr.processes import wait_for

_LINK_SECONDS = 900
_TOKEN = re.compile(r"[\w:.-]{1,200}", re.ASCII)  # It becomes part of a URL's path.
_GET_A_TOKEN = "In Telegram, send /newbot to @BotFather. It replies with a token."


def link_telegram(home: Home, api_url: str) -> None:
    _check_address(api_url)
    need_own_gateway(home, "the channels", running=True)
    control.call(home, "gateway", "status")  # It has to be there to hear the /start.
    config = TelegramConfig(api_url.rstrip("/"), _read_token())
    bot, code = trio.run(_bot_name, config), secrets.token_urlsafe(16)
    with closing(open_store(home)) as store:
        with store.transaction():
            stored = msgspec.json.encode(config).decode()
            store.channels.offer_link("telegram", stored, code, wall_ms() + _LINK_SECONDS * 1000)
        control.call(home, "gateway", "channels.reload")
        link = f"https://t.me/{bot}?start={code}"
        say(f"Open this link on your phone, or scan the code, and press Start:\n\n  {link}\n")
        segno.make(link).terminal(compact=True, border=2)
        say("\nWaiting for you to press Start…")
        sys.stdout.flush()
        try:
            _await_person(home, store, code)
        except KeyboardInterrupt:
            say("\nStopped waiting. The link still works until it is 15 minutes old.")
            raise
    done("Telegram is linked. Run `claude` as usual, and its requests will reach you there.")


def _check_address(api_url: str) -> None:
    try:
        url = httpx.URL(api_url)
    except httpx.InvalidURL:
        url = httpx.URL()
    if not url.host or not (
        url.scheme == "https" or (url.scheme == "http" and is_loopback(url.host))
    ):
        raise BadUsage(
            "--api-url is not an address that can be trusted with the token.",
            "Give an https:// address, or an http:// one on this machine.",
        )


def _read_token() -> str:
    token = os.environ.get("PAGR_TELEGRAM_TOKEN", "")
    if not token and is_interactive():
        say(f"Pagr texts you through a bot of your own. {_GET_A_TOKEN}")
        token = typer.prompt("Token", hide_input=True)
    if not token:
        raise BadUsage("No bot token was given.", f"{_GET_A_TOKEN} Put it in PAGR_TELEGRAM_TOKEN.")
    if not _TOKEN.fullmatch(token.strip()):
        raise BadUsage("That is not a bot token.", "Copy only the part like 123456789:AAF3x…")
    return token.strip()


async def _bot_name(config: TelegramConfig) -> str:
    async with aclosing(Telegram(config)) as telegram:
        try:
            return await telegram.username()
        except ChannelError as error:
            hint = "Check the token with @BotFather, and this machine's network."
            raise PagrError(f"The bot was not added: {error}.", hint) from None


def _await_person(home: Home, store: Store, code: str) -> None:
    reported: set[str] = set()

    def linked() -> bool:
        record = store.channels.find("telegram")
        if record is None or record.link_code not in (code, None):
            raise PagrError("This link was withdrawn.", "Run `pagr channel add telegram` again.")
        problem = control.call(home, "gateway", "status")["channelProblems"].get("telegram")
        if problem and problem not in reported:
            reported.add(problem)
            warn(problem)
        return record.link_code is None

    if not wait_for(linked, _LINK_SECONDS, step=0.1):
        raise PagrError("Nobody pressed Start in time.", "Run `pagr channel add telegram` again.")

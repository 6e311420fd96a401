"""`pagr channel add telegram`."""

import re
from typing import Annotated

import typer

from events.errors import BadUsage
from pagr.gateway.channels.spec import Linker
from pagr.system.terminal import done, say

_TOKEN = re.compile(r"[\w:.-]{1,200}", re.ASCII)  # It becomes part of a URL's path.
_GET_A_TOKEN = "In Telegram, send /newbot to @BotFather. It replies with a token."


def add_telegram(
    linker: Linker,
    api_url: Annotated[
        str, typer.Option("--api-url", help="The Bot API's address.")
    ] = "https://api.telegram.org",
    per_second: Annotated[
        float, typer.Option(min=0.01, max=1000, help="The most messages to send in a second.")
    ] = 1,
) -> None:
    """Link a Telegram bot of your own. Its token comes from a prompt or PAGR_TELEGRAM_TOKEN."""
    import secrets

    import segno

    from pagr.gateway.channels.linking import try_channel
    from pagr.gateway.channels.telegram.channel import Telegram, TelegramConfig

    address = linker.prepare(api_url)
    token = linker.read_token(f"{_GET_A_TOKEN}\nToken")
    token = token.removeprefix("bot")  # As it stands in the Bot API's addresses.
    if not token:
        raise BadUsage("No bot token was given.", f"{_GET_A_TOKEN} Put it in PAGR_TELEGRAM_TOKEN.")
    if not _TOKEN.fullmatch(token):
        raise BadUsage("That is not a bot token.", "Copy only the part like 123456789:AAF3x…")
    if not per_second > 0:  # The option's own range lets "nan" through.
        raise BadUsage("--per-second is not a number.", "Leave it out for Telegram's own limit.")
    config, code = TelegramConfig(address, token, per_second), secrets.token_urlsafe(16)
    hint = "Check the token with @BotFather, and this machine's network."
    bot = try_channel(Telegram(config), Telegram.username, "The bot was not added", hint)
    with linker.offering_link(config, code):
        link = f"https://t.me/{bot}?start={code}"
        say(f"Open this link on your phone, or scan the code, and press Start:\n\n  {link}\n")
        segno.make(link).terminal(compact=True, border=2)
        say("\nWaiting for you to press Start…")
    done("Telegram is linked. Run your agent as usual, and its requests will reach you there.")

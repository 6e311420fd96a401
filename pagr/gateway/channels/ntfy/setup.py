"""`pagr channel add ntfy`."""

import math
import re
import secrets
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlsplit

import typer

from events.errors import BadUsage, Refused
from pagr.gateway.channels.spec import Linker
from pagr.system.terminal import done, say, warn

if TYPE_CHECKING:
    from pagr.gateway.channels.ntfy.channel import Access, NtfyConfig

_TOPIC = re.compile(r"[\w-]{1,59}", re.ASCII)  # ntfy's 64, less the second topic's suffix.
_TOKEN = re.compile(r"[!-~]{1,200}")  # It goes into a header.
_SERVER = re.compile(r"https?://[\w.:\[\]-]{1,100}(/[\w.~/-]{0,50})?", re.ASCII)
_NOT_ADDED = "ntfy was not added"


def add_ntfy(
    linker: Linker,
    api_url: Annotated[
        str, typer.Option("--api-url", help="The ntfy server's address.")
    ] = "https://ntfy.sh",
    topic: Annotated[
        str | None, typer.Option("--topic", help="Defaults to a long random name.")
    ] = None,
    phone_url: Annotated[
        str, typer.Option("--phone-url", help="The server's address from your phone, if another.")
    ] = "",
    per_second: Annotated[
        float | None,
        typer.Option("--per-second", help="Messages a second. Defaults to ntfy's own limit."),
    ] = None,
) -> None:
    """Link the ntfy app. An access token, if any, comes from a prompt or PAGR_NTFY_TOKEN."""
    from msgspec.structs import replace

    from pagr.gateway.channels.base import Button, Outgoing
    from pagr.gateway.channels.linking import try_channel
    from pagr.gateway.channels.ntfy.channel import Ntfy, NtfyConfig
    from pagr.gateway.conversation.wording import plain

    _check_options(topic, phone_url, per_second)
    api_url = linker.prepare(api_url)
    token = linker.read_token("Access token (Enter for none)", optional=True)
    if token and not _TOKEN.fullmatch(token):
        raise BadUsage("That is not an ntfy access token.", "Copy only the part like tk_7eevizl…")
    topic = topic or f"pagr-{secrets.token_hex(16)}"
    config = NtfyConfig(api_url, topic, token, phone_url.rstrip("/"))
    if per_second:
        config = replace(config, per_second=per_second, burst=1)

    hint = "Check --api-url, and the token in PAGR_NTFY_TOKEN and its account's rights."
    strangers = try_channel(Ntfy(config), Ntfy.survey, _NOT_ADDED, hint)
    _check_access(config, strangers)
    config = replace(config, write_protected=not strangers.write)

    code = secrets.token_urlsafe(16)
    invitation = Outgoing(
        plain("Tap Link to have Pagr send your agents' requests here."),
        "link",
        (Button("Link", code),),
    )
    # First, so that a set-up that cannot send replaces none, and so that it is not sent while the
    # gateway probes the server without a token: ntfy has then answered this request with a 403.
    try_channel(Ntfy(config), lambda it: it.send("", invitation), _NOT_ADDED, hint)
    with linker.offering_link(config, code):
        _explain(config, strangers)
    done("ntfy is linked. Run `claude` as usual, and its requests will reach you there.")


def _check_options(topic: str | None, phone_url: str, per_second: float | None) -> None:
    if topic is not None and not _TOPIC.fullmatch(topic):
        raise BadUsage("That is not a topic's name.", "Use up to 59 letters, digits, - and _.")
    if phone_url and not _SERVER.fullmatch(phone_url):
        raise BadUsage(
            "--phone-url is not a server's address.",
            "Give one like https://ntfy.example.com, with no password in it.",
        )
    if per_second is not None and not (math.isfinite(per_second) and per_second >= 0.01):
        raise BadUsage("--per-second is not a usable rate.", "Give a number from 0.01 up.")


def _check_access(config: "NtfyConfig", strangers: "Access") -> None:
    from pagr.gateway.channels.ntfy.api import SHORTEST_SECRET_TOPIC

    if config.is_guessable and (strangers.read or strangers.write):
        raise Refused(
            "This topic is open to anyone who guesses its name, and the name is short.",
            f"Leave out --topic, or choose {SHORTEST_SECRET_TOPIC} or more random characters.",
        )
    if not strangers.tap:
        raise Refused(
            "Buttons would not work: they carry no password, and the server demands one.",
            f"On the server, run `ntfy access everyone {config.tap_topic} write-only`."
            f" Then run this again with `--topic {config.topic}`.",
        )


def _explain(config: "NtfyConfig", strangers: "Access") -> None:
    import segno

    from pagr.net.addresses import is_loopback

    server = config.server_for_phone
    link = f"{server}/{config.topic}"
    say("In the ntfy app, tap + and subscribe to:\n")
    say(f"  Topic:   {config.topic}\n  Server:  {server}\n")
    say(f"Or open this link, or scan the code, to subscribe in a browser:\n\n  {link}\n")
    segno.make(link).terminal(compact=True, border=2)
    say()
    if strangers.read:
        warn("The topic's name is the only secret: whoever knows it can read and approve requests.")
    if is_loopback(urlsplit(server).hostname):
        warn("A phone cannot reach that address. Give the one that it can reach as --phone-url.")
    elif urlsplit(server).scheme == "http":
        warn("That address is not encrypted: whoever can watch its network can approve requests.")
    if strangers.write:
        say("Anyone may write to this topic, so only buttons count. Typed replies are ignored.")
    else:
        say("This topic is write-protected, so typed replies count as well as buttons.")
    say("Waiting for you to tap Link in the message there…")

"""`pagr channel add slack`."""

import re
from typing import Annotated, NamedTuple

import typer

from events.errors import BadUsage, Refused
from pagr.gateway.channels.spec import Linker
from pagr.system.terminal import done, say


class Token(NamedTuple):
    name: str
    prefix: str
    variable: str
    source: str


BOT = Token(
    "bot token",
    "xoxb-",
    "PAGR_SLACK_BOT_TOKEN",
    "Under Install App, install it to your workspace, and copy the Bot User OAuth Token.",
)
APP = Token(
    "app-level token",
    "xapp-",
    "PAGR_SLACK_APP_TOKEN",
    "Under Basic Information, generate an App-Level Token with the scope connections:write.",
)
SCOPES = ("chat:write", "im:history", "im:write")
MANIFEST = {
    "display_information": {"name": "Pagr", "description": "Answer your coding agents' requests"},
    "features": {
        "bot_user": {"display_name": "Pagr", "always_online": False},
        # Unless the tab is said not to be read-only, nobody can reply.
        "app_home": {"messages_tab_enabled": True, "messages_tab_read_only_enabled": False},
    },
    "oauth_config": {"scopes": {"bot": SCOPES}},
    "settings": {
        "socket_mode_enabled": True,
        "token_rotation_enabled": False,
        "interactivity": {"is_enabled": True},
        "event_subscriptions": {"bot_events": ["message.im"]},
    },
}

_TOKEN = re.compile(r"[\w-]{6,500}", re.ASCII)  # It goes into a header.
_NOT_ADDED = "Slack was not added"


def add_slack(
    linker: Linker,
    api_url: Annotated[
        str, typer.Option("--api-url", help="The Web API's address.")
    ] = "https://slack.com/api",
    per_second: Annotated[
        float, typer.Option(min=0.01, max=1000, help="The most messages to send in a second.")
    ] = 1,
    manifest: Annotated[
        bool, typer.Option("--manifest", help="Only print the app's manifest.")
    ] = False,
) -> None:
    """Link a Slack app of your own.

    Its tokens come from prompts, or PAGR_SLACK_BOT_TOKEN and PAGR_SLACK_APP_TOKEN.
    """
    import json
    import secrets

    from pagr.gateway.channels.linking import try_channel
    from pagr.gateway.channels.slack.channel import Slack, SlackConfig

    if manifest:
        say(json.dumps(MANIFEST, indent=2))
        return
    if not per_second > 0:  # The option's own range lets "nan" through.
        raise BadUsage("--per-second is not a number.", "Leave it out for Slack's own limit.")
    address = linker.prepare(api_url)
    say("1. At https://api.slack.com/apps, choose Create New App, From a manifest, and paste:\n")
    say(json.dumps(MANIFEST, indent=2))
    say(f"\n2. {BOT.source}\n3. {APP.source}\n")
    config = SlackConfig(address, _read(linker, BOT, APP), _read(linker, APP, BOT), per_second)

    bot = try_channel(Slack(config), Slack.check_bot_token, _NOT_ADDED, BOT.source)
    if missing := [scope for scope in SCOPES if bot.scopes and scope not in bot.scopes]:
        raise Refused(
            f"{_NOT_ADDED}: the bot token lacks {' and '.join(missing)}.",
            "Give the app the manifest above, and install it to your workspace again.",
        )
    try_channel(Slack(config), Slack.check_app_token, _NOT_ADDED, APP.source)

    groups = [f"{secrets.randbelow(10_000):04}" for _ in range(3)]
    with linker.offering_link(config, "".join(groups)):
        say(f"In {bot.workspace}, find {bot.name} under Apps, and send it this code:\n")
        say(f"  {' '.join(groups)}\n\nWaiting for your message…")
    done("Slack is linked. Run your agent as usual, and its requests will reach you there.")


def _read(linker: Linker, kind: Token, other: Token) -> str:
    question = f"{kind.name.capitalize()} ({kind.prefix}…)"
    token = linker.read_token(question, variable=kind.variable)
    if not token:
        raise BadUsage(f"No {kind.name} was given.", f"{kind.source} Put it in {kind.variable}.")
    if token.startswith(other.prefix):
        raise BadUsage(
            f"The {other.name} was given as the {kind.name}, so the two may be swapped.",
            f"The {kind.name} begins {kind.prefix}. It goes at its prompt, or in {kind.variable}.",
        )
    if token.startswith("xoxe."):
        raise BadUsage(
            f"What was given as the {kind.name} is a token that expires within a day.",
            f"Use an app without token rotation. {kind.source}",
        )
    if not (token.startswith(kind.prefix) and _TOKEN.fullmatch(token)):
        what = "a user's token" if token.startswith("xoxp-") else "not one"
        raise BadUsage(
            f"What was given as the {kind.name} is {what}.",
            f"{kind.source} It begins {kind.prefix}.",
        )
    return token

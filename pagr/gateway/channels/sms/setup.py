"""`pagr channel add sms`."""

import re
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated

import typer

from events.errors import BadUsage, Refused
from pagr.gateway.channels.spec import Linker
from pagr.system.terminal import done, is_interactive, say, warn

if TYPE_CHECKING:
    from pagr.gateway.channels.sms.channel import Twilio

SMS_ROUTE = "/v1/sms"

_ACCOUNT_SID = re.compile(r"AC[0-9a-fA-F]{32}")
_TOKEN = re.compile(r"[!-~]{1,200}")
_IN_THE_CONSOLE = "It is on the first page of console.twilio.com."
_FORGERY = (
    "The sender of an SMS can be forged, so someone who knows both numbers could approve a request."
)
_STEP_UP = (
    "Step-up is recommended, so that no text can approve a high-risk action: run `pagr password`,"
    " then `pagr settings set high-risk-by-text off`."
)


def add_sms(
    linker: Linker,
    sender: Annotated[str, typer.Option("--from", metavar="NUMBER", help="Your Twilio number.")],
    phone: Annotated[str, typer.Option("--to", metavar="NUMBER", help="Your phone's number.")],
    account_sid: Annotated[
        str, typer.Option("--account-sid", envvar="TWILIO_ACCOUNT_SID", help="It starts with AC.")
    ] = "",
    api_url: Annotated[
        str, typer.Option("--api-url", help="The API's address.")
    ] = "https://api.twilio.com",
    per_second: Annotated[
        float, typer.Option("--per-second", help="The most texts to send in a second.")
    ] = 1,
    webhook: Annotated[
        bool, typer.Option("--webhook", help="Have Twilio call public-url, and poll less often.")
    ] = False,
) -> None:
    """Link a phone by SMS, through Twilio. The token comes from a prompt or PAGR_TWILIO_TOKEN."""
    import secrets

    from pagr.gateway.channels.linking import try_channel
    from pagr.gateway.channels.sms.channel import Twilio, TwilioConfig
    from pagr.gateway.channels.sms.numbers import read_numbers

    sender, phone = read_numbers(sender, phone)
    if not 0.01 <= per_second <= 1000:
        raise BadUsage("--per-second must be from 0.01 to 1000.", "If in doubt, leave it out.")
    api_url = linker.prepare(api_url)
    settings = linker.settings()
    if webhook and not settings.public_url:
        raise Refused(
            "Twilio can call a webhook only at a public address.",
            "Run `pagr settings set public-url https://ADDRESS` first, or leave out --webhook.",
        )
    account_sid, token = _read_account_sid(account_sid), _read_token(linker)
    config = TwilioConfig(api_url, account_sid, token, sender, phone, per_second, webhook)

    say(_FORGERY, "yellow")
    say(_STEP_UP if settings.policy.high_risk_by_text else "Step-up guards high-risk actions.")
    # First, so that a set-up that cannot send never replaces one that works.
    hint = "Mend that, then run this command again."
    try_channel(Twilio(config), _invite, f"{phone} was not texted", hint)
    if webhook:
        say(f"\nIn Twilio's console, set {sender}'s webhook for incoming messages (HTTP POST) to:")
        say(f"\n  {settings.public_url}{SMS_ROUTE}")
    code = str(100_000 + secrets.randbelow(900_000))
    with linker.offering_link(config, code):
        say(f"\nPagr has texted {phone} from {sender}. Reply with this code:\n\n  {code}\n")
        say("Waiting for your reply…")
    done("SMS is linked. Run `claude` as usual, and its requests will reach you there.")


def _read_account_sid(given: str) -> str:
    if not given and is_interactive():
        given = typer.prompt("Twilio account SID")
    if not given:
        hint = f"{_IN_THE_CONSOLE} Give it with --account-sid or TWILIO_ACCOUNT_SID."
        raise BadUsage("No account SID was given.", hint)
    if not _ACCOUNT_SID.fullmatch(given.strip()):  # Not shown, since it may be the token.
        hint = f"An account SID is AC and 32 hexadecimal digits. {_IN_THE_CONSOLE}"
        raise BadUsage("That is not an account SID.", hint)
    return given.strip()


def _read_token(linker: Linker) -> str:
    token = linker.read_token("Twilio auth token")
    if not token:
        hint = f"{_IN_THE_CONSOLE} Put it in PAGR_TWILIO_TOKEN."
        raise BadUsage("No auth token was given.", hint)
    if not _TOKEN.fullmatch(token):
        raise BadUsage("That is not an auth token.", _IN_THE_CONSOLE)
    return token


async def _invite(twilio: "Twilio") -> None:
    import trio

    from pagr.gateway.channels.base import ChannelError
    from pagr.gateway.channels.linking import LINK_SECONDS

    # The code is not in the text: typing it shows that the phone's owner is at this terminal.
    invitation = "Pagr: to link this phone, reply with the code in your terminal. STOP opts out."
    created = await twilio.api.create(twilio.config.phone, invitation, LINK_SECONDS)
    with trio.move_on_after(5):  # An unregistered number fails only after Twilio has said yes.
        while not (created.has_arrived or created.problem):
            await trio.sleep(0.25)
            with suppress(ChannelError):
                created = await twilio.api.fetch(created.sid) or created
    if created.problem:
        raise ChannelError(created.problem)
    if not created.has_arrived:
        warn("Twilio has not confirmed delivery yet. If no text comes, see its message log.")

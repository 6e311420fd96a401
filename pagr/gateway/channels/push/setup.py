"""`pagr channel add push`."""

import secrets
from typing import Annotated

import typer

from events.errors import Refused
from pagr.gateway.channels.spec import Linker
from pagr.system.terminal import done, say


def add_push(
    linker: Linker,
    here: Annotated[
        bool, typer.Option("--here", help="Notify this computer's browser, not a phone.")
    ] = False,
) -> None:
    """Have the dashboard notify your phone, with no chat service."""
    import segno

    from pagr.gateway.channels.push.phones import PushConfig

    linker.prepare()
    if not (here or (linker.settings().public_url or "").startswith("https:")):
        raise Refused(
            "A phone takes notifications only from an https address, and the dashboard has none.",
            "Run `pagr expose`, and then this again. For this computer's browser, add --here.",
        )
    link = linker.sign_in_link(local=here)
    # Nobody sends this code: being signed in is the proof, and subscribing ends the wait.
    with linker.offering_link(PushConfig(), secrets.token_urlsafe(16)):
        where = "in this computer's browser" if here else "on your phone, or scan the code"
        say(f"Open this link {where}. It signs in once, within 15 minutes:\n\n  {link}\n")
        if not here:
            segno.make(link).terminal(compact=True, border=2)
            say(
                "\nOn an iPhone or iPad (iOS 16.4 or later), first choose Share, then Add to Home"
                " Screen,\nand open Channels from that icon. To sign in there you may need a"
                " password: `pagr password`.\n"
            )
        say('Waiting for you to tap "Turn on notifications"…')
    done("Notifications are on. Run `claude` as usual, and its requests will reach you there.")

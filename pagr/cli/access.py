"""`pagr dashboard` and `pagr password`."""

from typing import Annotated

import typer

from pagr.state.home import Home
from pagr.system.terminal import JsonFlag, done, print_json, say

StdinFlag = Annotated[bool, typer.Option("--stdin", help="Read passwords from standard input.")]


def dashboard(as_json: JsonFlag = False) -> None:
    """Print a link that signs in to the dashboard. It works once, for 15 minutes."""
    from pagr.cli.where import need_own_gateway
    from pagr.services import calls

    need_own_gateway(Home.locate(), "the dashboard", running=True)
    links = calls.NEW_SIGN_IN_LINKS(Home.locate())
    if as_json:
        print_json(links)
        return
    say(links.url)
    if links.url.startswith("https:"):
        say(f"Or, on this machine: {links.local_url}")


def password(from_stdin: StdinFlag = False) -> None:
    """Set the password for the dashboard and for step-up.

    With --stdin, give the current password on one line, if there is one, and then the new one.
    """
    from pagr.cli.where import need_own_gateway
    from pagr.gateway.admin import GatewayAdmin

    home = Home.locate()
    need_own_gateway(home, "the password")
    GatewayAdmin(home).set_password(from_stdin)
    done("the password is set")

"""`pagr dashboard` and `pagr password`."""

from contextlib import closing
from typing import Annotated

import typer

from pagr.cli.output import JsonFlag, done, print_json, say
from pagr.home import Home

StdinFlag = Annotated[bool, typer.Option("--stdin", help="Read passwords from standard input.")]


def dashboard(as_json: JsonFlag = False) -> None:
    """Print a link that signs in to the dashboard. It works once, for 15 minutes."""
    from pagr import control
    from pagr.cli.where import need_own_gateway

    need_own_gateway(Home.locate(), "the dashboard", running=True)
    links = control.call(Home.locate(), "gateway", "dashboard.link")
    if as_json:
        print_json(links)
        return
    say(links["url"])
    if links["url"].startswith("https:"):
        say(f"Or, on this machine: {links['localUrl']}")


def password(from_stdin: StdinFlag = False) -> None:
    """Set the password for the dashboard and for step-up.

    With --stdin, give the current password on one line, if there is one, and then the new one.
    """
    from pagr.cli.reauthentication import read_password, reauthenticate
    from pagr.cli.where import need_own_gateway
    from pagr.gateway.access.passwords import hash_password, replace_password
    from pagr.gateway.local import open_store

    need_own_gateway(Home.locate(), "the password")
    with closing(open_store(Home.locate())) as store:
        reauthenticate(store, from_stdin)
        replace_password(store, hash_password(read_password("New password", from_stdin, True)))
    done("the password is set")

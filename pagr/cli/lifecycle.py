"""`pagr up` and `pagr down`."""

from typing import Annotated

import typer

from pagr.cli.daemon import PortOption
from pagr.cli.output import YesFlag, done, say
from pagr.home import Home


def up(
    yes: YesFlag = False,
    foreground: Annotated[
        bool, typer.Option("--foreground", help="Stay in this terminal, and stop on Ctrl-C.")
    ] = False,
    port: PortOption = None,
) -> None:
    """Register this repository, hook into your agent and start Pagr. Safe to repeat."""
    from pagr.cli import setup, startup
    from pagr.files import locked

    home = Home.locate()
    home.create()
    setup.register_repository(home)
    hooked = setup.install_hooks(home, yes)
    setup.offer_smart_approvals(home, yes)
    with locked(home.lock("up")):
        children = startup.start_services(home, port)
    setup.print_next_step(home, hooked)
    if foreground:
        startup.supervise(home, children)
    else:
        startup.resume_login_service(home)


def down() -> None:
    """Stop Pagr. Whatever is waiting for an answer is denied."""
    from pagr import locks
    from pagr.cli.startup import stop_services

    home = Home.locate()
    only_serves = home.served.exists() and not locks.is_held(home, "bridge")
    if not stop_services(home):
        say("Pagr was not running.")
    elif only_serves:
        done("the gateway is stopped. `pagr gateway serve` starts it again.")
    else:
        done("Pagr is stopped, and whatever was waiting is denied. `pagr up` starts it again.")

"""`pagr up` and `pagr down`."""

from typing import Annotated

import typer

from pagr.cli.daemon import PortOption
from pagr.state.home import Home
from pagr.system.terminal import YesFlag, done, say


def up(
    yes: YesFlag = False,
    foreground: Annotated[
        bool, typer.Option("--foreground", help="Stay in this terminal, and stop on Ctrl-C.")
    ] = False,
    port: PortOption = None,
) -> None:
    """Register this repository, hook into your agent and keep Pagr running. Safe to repeat."""
    from pagr.cli import first_run, login_service, setup, shutdown, startup
    from pagr.system.files import locked

    home = Home.locate()
    home.create()
    is_first = first_run.is_first_up(home)
    with locked(home.lock("up")):
        startup.replace_lost_database(home)
    registration = setup.register_repository(home)
    hooked = setup.install_hooks(home, yes)
    at_login = is_first and first_run.recommend(home, yes, foreground)
    with locked(home.lock("up")):
        children = startup.start_services(home, port)
    if not foreground:
        login_service.resume_login_service(home)
    setup.confirm_repository(home, registration)
    if is_first and not foreground:
        login_service.settle_login_service(home, at_login)
    setup.print_next_step(home, hooked)
    if foreground:
        shutdown.supervise(home, children)


def down() -> None:
    """Stop Pagr. Whatever is waiting for an answer is denied."""
    from pagr.cli.shutdown import report_stop, stop_services
    from pagr.services import locks

    home = Home.locate()
    only_serves = home.served.exists() and not locks.is_held(home, "bridge")
    stopped = stop_services(home)
    if not (stopped.was_running or stopped.found_waiting):
        say("Pagr was not running.")
    elif only_serves and not stopped.found_waiting:
        done("the gateway is stopped. `pagr gateway serve` starts it again.")
    else:
        report_stop(stopped, ". `pagr up` starts it again.")
    if stopped.can_be_allowed:
        raise typer.Exit(1)

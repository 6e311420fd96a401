"""`pagr daemon`: the services themselves."""

import sys
from functools import partial
from typing import Annotated

import typer

from pagr.state.home import Home
from pagr.system.terminal import done, say

app = typer.Typer(help="Start Pagr at login, or run the bridge by itself.", no_args_is_help=True)

QuietFlag = Annotated[bool, typer.Option("--quiet", help="Write diagnostics to their file only.")]
PortOption = Annotated[
    int | None,
    typer.Option("--port", min=0, max=65535, help="The gateway's loopback port. 0 picks any."),
]


def _spare_memory() -> None:
    """Before structlog loads, or it brings 3 MB for coloured tracebacks that nobody sees."""
    sys.modules.setdefault("rich", None)  # type: ignore[arg-type]


@app.command()
def run(quiet: QuietFlag = False) -> None:
    """Run the bridge in this terminal, without a gateway of its own."""
    _spare_memory()
    from pagr.bridge.daemon import serve_bridge
    from pagr.services.service import run_service

    home = Home.locate()
    run_service(home, "bridge", partial(serve_bridge, home), quiet)


@app.command()
def install() -> None:
    """Start Pagr now and at each login, with this shell's proxy and provider settings."""
    from pagr.cli.login_service import install_login_service

    install_login_service(Home.locate())


@app.command()
def uninstall() -> None:
    """Stop Pagr, and no longer start it at login."""
    from pagr.cli.shutdown import report_stop, stop_services
    from pagr.services import locks
    from pagr.services.login.service import LoginService
    from pagr.state.role import Role

    home = Home.locate()
    service = LoginService(home)
    was_running = locks.is_held(home, "supervisor")
    if not service.uninstall():
        say("Pagr is not set to start at login.")
        return
    done(f"removed {service.path}")
    if was_running:
        report_stop(stop_services(home)._replace(was_running=True))
        say(f"`{Role.of(home).start_command}` starts it again.")


@app.command()
def supervise(
    background: Annotated[bool, typer.Option("--background", hidden=True)] = False,
) -> None:
    """Keep this machine's bridge and gateway running. The login service runs this."""
    from pagr.services import supervisor

    supervisor.supervise(background)


@app.command(hidden=True)
def revive(troubles: list[str]) -> None:
    """For the supervisor: restart each SERVICE=TROUBLE, and print those that do not belong here."""
    from pagr.services import revival

    by_service = dict(trouble.partition("=")[::2] for trouble in troubles)
    say(" ".join(revival.revive(Home.locate(), by_service)))


@app.command(hidden=True)
def stop() -> None:
    """For the supervisor: stop both services."""
    from pagr.services import revival

    revival.stop(Home.locate())


@app.command(hidden=True)
def close() -> None:
    """Deny what a dead bridge left waiting."""
    from pagr.bridge.closing import close_bridge
    from pagr.services.service import run_service

    home = Home.locate()
    run_service(home, "bridge", partial(close_bridge, home), quiet=True)


@app.command(hidden=True)
def gateway(port: PortOption = None, quiet: QuietFlag = False) -> None:
    """Run the embedded gateway."""
    _spare_memory()
    from pagr.gateway.admin import GatewayAdmin
    from pagr.gateway.daemon import serve_gateway
    from pagr.services.service import run_service

    home = Home.locate()
    if loss := GatewayAdmin(home).find_loss():
        raise loss  # Here nobody would hear that it went on without its database.
    run_service(home, "gateway", partial(serve_gateway, home, port), quiet, GatewayAdmin.watching)

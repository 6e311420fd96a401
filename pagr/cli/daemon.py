"""`pagr daemon`: the services themselves."""

from functools import partial
from typing import Annotated

import typer

from pagr.cli.output import done, say
from pagr.home import Home

app = typer.Typer(help="Start Pagr at login, or run the bridge by itself.", no_args_is_help=True)

QuietFlag = Annotated[bool, typer.Option("--quiet", help="Write diagnostics to their file only.")]
PortOption = Annotated[
    int | None,
    typer.Option("--port", min=0, max=65535, help="The gateway's loopback port. 0 picks any."),
]


@app.command()
def run(quiet: QuietFlag = False) -> None:
    """Run the bridge in this terminal, without a gateway of its own."""
    from pagr.bridge.daemon import serve_bridge
    from pagr.service import run_service

    home = Home.locate()
    run_service(home, "bridge", partial(serve_bridge, home), quiet)


@app.command()
def install() -> None:
    """Start Pagr now and at each login, and restart it after a crash."""
    import sys

    from pagr.cli.startup import await_supervised
    from pagr.login.service import LoginService
    from pagr.role import Role

    home = Home.locate()
    role, service = Role.of(home), LoginService(home)
    service.install()
    done(f"installed {service.path}")
    await_supervised(home)
    say("Pagr starts at login and after a crash. `pagr down` stops it until `pagr up` or a login.")
    if role.served and sys.platform == "linux":
        say("To keep it running while you are logged out: loginctl enable-linger")


@app.command()
def uninstall() -> None:
    """Stop Pagr, and no longer start it at login."""
    from pagr.login.service import LoginService
    from pagr.role import Role

    home = Home.locate()
    service = LoginService(home)
    was_running = service.is_running()
    if not service.uninstall():
        say("Pagr is not set to start at login.")
        return
    done(f"removed {service.path}")
    if was_running:
        say(f"Pagr is stopped. `{Role.of(home).start_command}` starts it again.")


@app.command()
def supervise() -> None:
    """Keep this machine's bridge and gateway running. The login service runs this."""
    from pagr.supervisor import Supervisor

    if not Supervisor(Home.locate()).run():
        say("Pagr is supervised already.")  # An error would have the manager try again.


@app.command(hidden=True)
def gateway(port: PortOption = None, quiet: QuietFlag = False) -> None:
    """Run the embedded gateway."""
    from pagr.gateway.daemon import serve_gateway
    from pagr.service import run_service

    home = Home.locate()
    run_service(home, "gateway", partial(serve_gateway, home, port), quiet)

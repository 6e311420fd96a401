"""`pagr gateway`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from pagr.cli.access import StdinFlag
from pagr.state.home import Home
from pagr.system.terminal import done, say, warn

if TYPE_CHECKING:
    from pagr.gateway.context import Context

app = typer.Typer(help="Run a gateway for several machines.", no_args_is_help=True)


@app.command()
def serve(
    port: Annotated[
        int | None,
        typer.Option("--port", min=0, max=65535, help="The last one, or 7247. 0 picks any."),
    ] = None,
    host: Annotated[
        str, typer.Option("--host", help="Another address to listen on, for a proxy elsewhere.")
    ] = "127.0.0.1",
    public_url: Annotated[
        str | None, typer.Option("--public-url", help="The TLS proxy's https:// address.")
    ] = None,
    from_stdin: StdinFlag = False,
) -> None:
    """Run a gateway in this terminal, for the machines that `pagr connect` to it."""
    from pagr.gateway.admin import GatewayAdmin
    from pagr.gateway.daemon import Standalone, serve_gateway
    from pagr.net.addresses import as_origin
    from pagr.services.service import run_service

    home = Home.locate()
    origin = None if public_url is None else _move_to(as_origin(public_url), home, from_stdin)
    alone = Standalone(host, origin, partial(_greet, host))
    serving = partial(serve_gateway, home, port, alone=alone)
    run_service(home, "gateway", serving, quiet=True, watching=GatewayAdmin.watching)


def _move_to(origin: str, home: Home, from_stdin: bool) -> str | None:
    """The address to save, once the owner has confirmed it. None if it is saved already."""
    from pagr.gateway.admin import GatewayAdmin
    from pagr.gateway.setting_names import SETTINGS

    gateway = GatewayAdmin(home)
    if gateway.settings().public_url == origin:
        return None
    gateway.authorise(SETTINGS["public-url"].to(origin), from_stdin)
    return origin


def _greet(host: str, context: "Context") -> None:
    from pagr.gateway.access.links import new_sign_in_path
    from pagr.net.addresses import is_loopback

    local, public = f"http://127.0.0.1:{context.port}", context.store.owner.settings().public_url
    done(f"the gateway is listening at {local}")
    if not is_loopback(host):
        warn(f"It also speaks plain HTTP on {host}. Let only your TLS proxy reach that.")
    path = new_sign_in_path(context)
    say(f"\nDashboard: {public or local}{path}")
    if public and public != local:
        say(f"Or, on this machine: {local}{path}")
    else:
        say("Other machines need `pagr expose`, or a TLS proxy with its address as --public-url.")
    say(f"Next: sign in, then run `pagr connect {public or local}` on each machine.")
    say("Running until Ctrl-C. `pagr daemon install` keeps it running in the background.")

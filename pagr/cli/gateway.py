"""`pagr gateway`."""

from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from pagr.cli.output import done, say, warn
from pagr.home import Home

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
) -> None:
    """Run a gateway in this terminal, for the machines that `pagr connect` to it."""
    from pagr.gateway.access.sites import as_origin
    from pagr.gateway.daemon import Standalone, serve_gateway
    from pagr.service import run_service

    home, origin = Home.locate(), None if public_url is None else as_origin(public_url)
    alone = Standalone(host, origin, partial(_greet, host))
    run_service(home, "gateway", partial(serve_gateway, home, port, alone=alone), quiet=True)


def _greet(host: str, context: "Context") -> None:
    from pagr.addresses import is_loopback
    from pagr.gateway.access.links import new_sign_in_path

    local, public = f"http://127.0.0.1:{context.port}", context.store.owner.settings().public_url
    done(f"the gateway is listening at {local}")
    if not is_loopback(host):
        warn(f"It also speaks plain HTTP on {host}. Let only your TLS proxy reach that.")
    path = new_sign_in_path(context)
    say(f"\nDashboard: {public or local}{path}")
    if public:
        say(f"Or, on this machine: {local}{path}")
    else:
        say("Other machines need a TLS proxy before it, and that proxy's address as --public-url.")
    say(f"Next: sign in, then run `pagr connect {public or local}` on each machine.")
    say("Running until Ctrl-C. `pagr daemon install` keeps it running in the background.")

"""`pagr daemon`: the services themselves."""

from functools import partial
from typing import Annotated

import typer

from pagr.home import Home

app = typer.Typer(help="Run the bridge by itself.", no_args_is_help=True)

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


@app.command(hidden=True)
def gateway(port: PortOption = None, quiet: QuietFlag = False) -> None:
    """Run the embedded gateway."""
    from pagr.gateway.daemon import serve_gateway
    from pagr.service import run_service

    home = Home.locate()
    run_service(home, "gateway", partial(serve_gateway, home, port), quiet)

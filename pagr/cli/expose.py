"""`pagr expose`."""

from typing import Annotated

import typer

from pagr.cli.access import StdinFlag
from pagr.state.home import Home


def expose(
    off: Annotated[
        bool, typer.Option("--off", help="Take it off again, and put the earlier address back.")
    ] = False,
    from_stdin: StdinFlag = False,
) -> None:
    """Give the dashboard an https address on your tailnet, for your phone. Safe to repeat."""
    from pagr.cli import exposing

    (exposing.turn_off if off else exposing.turn_on)(Home.locate(), from_stdin)

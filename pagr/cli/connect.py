"""`pagr connect`."""

from pathlib import Path
from typing import Annotated

import typer

from pagr.cli.access import StdinFlag
from pagr.cli.output import done, say, warn
from pagr.home import Home


def connect(
    url: Annotated[str, typer.Argument(help="The gateway's https:// address.")],
    name: Annotated[
        str | None, typer.Option("--name", help="What to call this machine. Its host name.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", "-f", help="Replace a pairing.")] = False,
    no_open: Annotated[bool, typer.Option("--no-open", help="Open no browser.")] = False,
    no_daemon: Annotated[
        bool, typer.Option("--no-daemon", help="Leave the bridge stopped, if it is.")
    ] = False,
    ca_file: Annotated[
        Path | None, typer.Option("--ca-file", help="A private authority's PEM certificate.")
    ] = None,
    from_stdin: StdinFlag = False,
) -> None:
    """Pair this machine with a gateway, by a code that you confirm in its dashboard."""
    from pagr import locks
    from pagr.cli import pairing_steps as steps
    from pagr.cli import startup
    from pagr.files import locked
    from pagr.pairing_client import gateway_origin
    from pagr.role import Role

    home, origin, device_name = Home.locate(), gateway_origin(url), steps.device_name(name)
    paired_with = Role.of(home).remote_url
    if paired_with and not force:
        warn(f"This machine is already paired with {paired_with}.")
        warn("To pair it afresh, as after a revocation, add --force.")
        return
    home.create()
    steps.guard_step_up(home, from_stdin)
    pairing = steps.ask_to_pair(origin, device_name, ca_file, open_browser=not no_open)
    with locked(home.lock("up")):
        steps.adopt(home, pairing)
        done(f"paired with {origin} as {device_name}, and pinned its key")
        if paired_with:
            say(f"Revoke this machine's old entry at {paired_with}/devices.")
        if locks.is_held(home, "bridge") or not no_daemon:
            startup.start_services(home, None)
    say("Next: run `pagr up` in each repository. `pagr daemon install` starts Pagr at login.")

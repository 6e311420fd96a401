"""`pagr connect`."""

from pathlib import Path
from typing import Annotated

import typer

from pagr.cli.access import StdinFlag
from pagr.state.home import Home
from pagr.system.terminal import done, say, warn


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
    from pagr.cli import pairing_steps as steps
    from pagr.cli import startup
    from pagr.cli.login_service import resume_login_service
    from pagr.gateway.admin import GatewayAdmin
    from pagr.net.pairing import gateway_origin
    from pagr.services import locks
    from pagr.state.role import Role
    from pagr.system.files import locked

    home, origin, device_name = Home.locate(), gateway_origin(url), steps.device_name(name)
    paired_with = Role.of(home).remote_url
    if paired_with and not force:
        warn(f"This machine is already paired with {paired_with}.")
        warn("To pair it afresh, as after a revocation, add --force.")
        return
    home.create()
    own = GatewayAdmin(home)
    if not paired_with and own.had_step_up() and (loss := own.find_loss()):
        raise loss  # The other gateway's settings would end step-up, with no word of it.
    steps.guard_step_up(home, from_stdin)
    pairing = steps.ask_to_pair(origin, device_name, ca_file, open_browser=not no_open)
    with locked(home.lock("up")):
        steps.adopt(home, pairing)
        done(f"paired with {origin} as {device_name}, and pinned its key")
        if paired_with:
            say(f"If {paired_with}/devices still has its old entry, now offline, revoke that one.")
        if locks.is_held(home, "bridge") or not no_daemon:
            startup.replace_lost_database(home)
            startup.start_services(home, None)
    if locks.is_held(home, "bridge"):
        resume_login_service(home)
    say("Next: run `pagr up` in each repository. `pagr daemon install` starts Pagr at login.")

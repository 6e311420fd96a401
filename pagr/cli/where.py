"""Sending the person to the machine that has the gateway."""

from events.errors import NotRunning, Refused
from pagr.services import locks
from pagr.state.home import Home
from pagr.state.role import Role


def need_own_gateway(home: Home, subject: str, running: bool = False) -> None:
    """On a paired machine the local database is unused, and a change to it would do nothing."""
    role = Role.of(home)
    if not role.has_gateway:
        raise Refused(
            f"This machine is paired with {role.remote_url}, which keeps {subject}.",
            "Run this command on the gateway's machine, or open its dashboard at that address.",
        )
    if running and not locks.is_held(home, "gateway"):
        raise NotRunning("The gateway is not running.", f"Start it with `{role.start_command}`.")

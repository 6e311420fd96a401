"""The steps of `pagr connect`. Nothing on this machine changes until the code is confirmed."""

import os
import socket
import sys
import webbrowser
from pathlib import Path
from typing import NamedTuple

import trio
from msgspec.structs import replace

from events.errors import BadUsage, Refused
from events.moments import to_iso
from events.text import one_line
from pagr.gateway.admin import GatewayAdmin
from pagr.net import tls
from pagr.net.pairing import pair
from pagr.services import processes
from pagr.state.config_file import Config
from pagr.state.home import Home
from pagr.state.identity import Identity, new_device_key, read_device_key
from pagr.state.role import Role
from pagr.system.clock import wall_ms
from pagr.system.files import replace_file
from pagr.system.terminal import done, is_interactive, say, warn


class NewPairing(NamedTuple):
    config: Config
    device_key: str
    authority: bytes | None


def device_name(chosen: str | None) -> str:
    name = one_line((socket.gethostname() if chosen is None else chosen).strip(), 80)
    if not name:
        raise BadUsage("This machine needs a name.", "Give one, as in --name laptop.")
    return name


def guard_step_up(home: Home, from_stdin: bool) -> None:
    """The new gateway's settings replace ours, which could end step-up without a password."""
    if Role.of(home).remote_url or not home.database.exists():
        return
    own = GatewayAdmin(home)
    if not own.settings().policy.high_risk_by_text:
        say("high-risk-by-text is off here, and the other gateway's settings will replace it.")
        own.reauthenticate(from_stdin)


def ask_to_pair(origin: str, name: str, ca_file: Path | None, open_browser: bool) -> NewPairing:
    def show(code: str) -> None:
        page = f"{origin}/devices"  # Never an address that the server chose.
        say(f"Sign in at {page} and enter this code:\n\n  {code}\n")
        say("It works once, for ten minutes. Waiting…")
        sys.stdout.flush()
        if open_browser and is_interactive() and _has_screen():
            webbrowser.open(page)

    trust, key = tls.client_context(ca_file), new_device_key()
    authority = ca_file.read_bytes() if ca_file else None
    status = trio.run(pair, origin, name, read_device_key(key).public_key, trust, show)
    bundle = os.environ.get("SSL_CERT_FILE")  # A bridge may be started without that variable.
    config = Config(
        device_id=status.device_id,
        user_id=status.user_id,
        gateway_url=status.gateway_url,
        server_keys=status.server_keys or {},
        gateway_proves_itself=status.gateway_proves_itself,
        api_url=origin,
        device_name=name,
        paired_at=to_iso(wall_ms()),
        ca_file=os.path.abspath(bundle) if bundle else None,
    )
    return NewPairing(config, key, authority)


def adopt(home: Home, pairing: NewPairing) -> None:
    identity, role, config = Identity(home), Role.of(home), pairing.config
    is_embedded = role.remote_url is None and role.served is None
    if is_embedded and identity.config().server_keys == config.server_keys:
        hint = "This machine uses it already. Revoke the new entry on its Devices page."
        raise Refused("That is this machine's own gateway.", hint)
    if pairing.authority:
        replace_file(home.authority, pairing.authority)
        config = replace(config, ca_file=str(home.authority))
    identity.pair(config, pairing.device_key)
    serves_others = role.has_gateway and GatewayAdmin(home).serves_other_machines()
    if role.served and serves_others:
        return
    home.served.unlink(missing_ok=True)
    if processes.stop(home, "gateway"):
        done("stopped this machine's own gateway, whose channels and settings no longer apply")
    if serves_others:
        warn("Other machines are paired with this one's gateway. `pagr gateway serve` runs it.")


def _has_screen() -> bool:
    """Without one, a text browser would take over the terminal and hide the code."""
    return sys.platform == "darwin" or any(map(os.environ.get, ("DISPLAY", "WAYLAND_DISPLAY")))

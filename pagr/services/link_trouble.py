"""Why a running bridge has no gateway, and the fix."""

import os

from actors.transport.uplink.handshake import SignInRefused
from events.errors import NotPaired, PagrError
from pagr.state.role import Role

_PROXY_VARIABLES = ("https_proxy", "all_proxy")
_RESTART = "A changed proxy variable counts after `pagr down` and `pagr up`."
_DISOWNED = {
    str(SignInRefused("revoked")): "This device was revoked at {}.",
    str(SignInRefused("bad_signature")): "The gateway at {} does not know this device's key.",
}


def link_trouble(role: Role, problem: str | None) -> PagrError:
    """`NotPaired` when waiting cannot help."""
    url, cause = role.remote_url, (problem or "still connecting").rstrip(".")
    if not role.is_paired:
        hint = "Run `pagr up` for a gateway on this machine, or `pagr connect URL` for another."
        return NotPaired("This machine is not paired with a gateway.", hint)
    if url is None:
        return PagrError(
            f"The bridge has no gateway, so nothing is texted: {cause}.", "Run `pagr up`."
        )
    pair_again = f"`pagr connect --force {url}`"
    if cause in _DISOWNED:
        return NotPaired(_DISOWNED[cause].format(url), f"To pair it again, run {pair_again}.")
    hint = "The bridge keeps trying. Check the network, and that the gateway is running."
    if any(os.environ.get(name) or os.environ.get(name.upper()) for name in _PROXY_VARIABLES):
        hint += f" {_RESTART}"
    if "proxy" in cause:
        hint = f"Mend that, or add the gateway's host to NO_PROXY. {_RESTART}"
    elif "pinned key" in cause or "certificate" in cause:
        hint = f"If you changed the gateway or its authority yourself, run {pair_again}."
    return PagrError(f"There is no link to {url}, so nothing is texted: {cause}.", hint)

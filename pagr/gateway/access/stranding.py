"""What a new public address does to passkeys, each of which is bound to one host name."""

from events.errors import Refused
from pagr.gateway.access.sites import WebAddress
from pagr.gateway.settings import Settings
from pagr.gateway.store.credentials import Credentials

_LOCAL = "localhost"  # The gateway answers to this name, whatever its public address.


def stranding(credentials: Credentials, old: Settings, new: Settings) -> str | None:
    """A warning, if no passkey would work where links lead. Raises if nothing would anywhere."""
    was, will_be = _name(old), _name(new)
    left_behind = credentials.passkeys(was)
    if was == will_be or not left_behind or credentials.passkeys(will_be):
        return None
    keys = "only passkey" if len(credentials.passkeys()) == 1 else "passkeys"
    loss = f"Your {keys} for {was} will not work at {will_be}, where links will lead"
    if credentials.password_hash():
        return f"{loss}. Use your password there, and add a passkey in Settings."
    if credentials.passkeys(_LOCAL):
        return f"{loss}, and you have no password. Set one first, in the dashboard's Settings."
    # Changing the address back would itself need the passkey.
    hint = "First set a password, in the dashboard's Settings."
    raise Refused(f"{loss}, and with no password you would be locked out.", hint)


def _name(settings: Settings) -> str:
    return WebAddress(settings.public_url).name if settings.public_url else _LOCAL

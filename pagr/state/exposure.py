"""`exposed.json`: what `pagr expose` set up, so that it can tell its own from the person's."""

from urllib.parse import urlsplit

from events.base import Value
from pagr.net.tailscale import Mount, Node, Serving
from pagr.state.home import Home
from pagr.system.files import read_json

_HINT = "Delete that file, and run `pagr expose` again."
_PORTS = (443, *range(8443, 8453))


class Exposure(Value, frozen=True):
    url: str
    target: str  # The gateway's own address at the time.
    earlier_url: str | None  # The public address to put back.

    @property
    def port(self) -> int:
        return urlsplit(self.url).port or 443


def read_exposure(home: Home) -> Exposure | None:
    return read_json(home.exposed, Exposure, _HINT)


def is_ours(mount: Mount, exposure: Exposure | None, gateway_url: str | None) -> bool:
    """It leads to the gateway, or is the very one that did before the gateway moved."""
    is_recorded = exposure and (mount.port, mount.target) == (exposure.port, exposure.target)
    leads_here = bool(is_recorded) or mount.target == gateway_url
    return leads_here and mount.path == "/" and not mount.is_foreground


def our_mounts(
    node: Node, serving: Serving, exposure: Exposure | None, gateway_url: str | None
) -> list[Mount]:
    return [m for m in serving.mounts if m.host == node.name and is_ours(m, exposure, gateway_url)]


def free_port(serving: Serving, exposure: Exposure | None, gateway_url: str) -> int | None:
    """One to itself, since whatever shares a port shares the dashboard's origin."""
    others = {m.port for m in serving.mounts if not is_ours(m, exposure, gateway_url)}
    wanted = (exposure.port, *_PORTS) if exposure else _PORTS
    return next((port for port in wanted if port not in others | serving.public_ports), None)

"""Whether what `pagr expose` set up still leads a phone to the gateway, and nobody else."""

from pagr.gateway.admin import GatewayAdmin
from pagr.net.tailscale import Tailscale
from pagr.services.calls import GatewayStatus
from pagr.services.diagnosis import Diagnoses, ok, problem, unknown, warning
from pagr.services.machine import Machine
from pagr.state.exposure import our_mounts, read_exposure
from pagr.state.home import Home
from pagr.state.role import Role

_AGAIN = "Run `pagr expose`, or `pagr expose --off` if you no longer want it."


def check(machine: Machine) -> Diagnoses:
    return findings(machine.home, machine.role, machine.gateway_status)


def findings(home: Home, role: Role, status: GatewayStatus | None) -> Diagnoses:
    exposure = read_exposure(home)
    if exposure is None:
        return
    url = exposure.url
    if not role.has_gateway:
        message = f"{url} was set up for a gateway that this machine no longer runs."
        yield warning(message, "Run `pagr expose --off`.")
        return
    tailscale = Tailscale()
    node, serving = tailscale.node(), tailscale.serving()
    ours = our_mounts(node, serving, exposure, status.url if status else None)
    mount = next((mount for mount in ours if node.url(mount.port) == url), None)
    if mount is None:
        yield problem(f"Tailscale no longer serves the dashboard at {url}.", _AGAIN)
        return
    is_public = mount.port in serving.public_ports
    if is_public:
        fix = f"Run `tailscale funnel --https={mount.port} off`, and then `pagr expose`."
        yield warning(f"Funnel opens {url} to the whole internet.", fix)
    if status is None:
        fix = f"Run `{role.start_command}`."
        yield unknown(f"whether {url} leads to the gateway while that is down.", fix)
    elif mount.target != status.url:
        yield problem(f"{url} leads to {mount.target}, but the gateway is at {status.url}.", _AGAIN)
    elif GatewayAdmin(home).settings().public_url != url:
        yield warning(f"Tailscale serves {url}, which is no longer the public address.", _AGAIN)
    elif not is_public:
        yield ok(f"Tailscale serves the dashboard at {url}, to your tailnet only.")

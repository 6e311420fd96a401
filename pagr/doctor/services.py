"""The way from the bridge to the phone."""

from pagr import __version__
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.channels.known import specs
from pagr.services import locks
from pagr.services.calls import ServiceStatus
from pagr.services.diagnosis import Diagnoses, Diagnosis, ok, problem, unknown, warning
from pagr.services.link_trouble import link_trouble
from pagr.services.machine import Machine
from pagr.state.role import Role, Service


def bridge(machine: Machine) -> Diagnoses:
    yield _running(machine, "bridge", machine.bridge_status)


def gateway(machine: Machine) -> Diagnoses:
    role = Role.of(machine.home)  # This check reports the files, if they cannot be read.
    if role.has_gateway:
        yield _running(machine, "gateway", machine.gateway_status)
    if machine.bridge_status is None:
        return
    if machine.bridge_status.connected:
        yield ok(f"The bridge is connected to {role.remote_url or 'its gateway'}.")
    else:
        trouble = link_trouble(role, machine.bridge_status.link_problem)
        yield problem(trouble.message, trouble.hint)


def public_address(machine: Machine) -> Diagnoses:
    if not (machine.role.served and machine.home.database.exists()):
        return
    if public_url := GatewayAdmin(machine.home).settings().public_url:
        yield ok(f"Other machines pair at {public_url}.")
    else:
        fix = (
            "Run `pagr expose`, or behind a TLS proxy `pagr settings set public-url https://HOST`."
        )
        yield warning("The gateway has no public address, so no other machine can pair.", fix)


def channels(machine: Machine) -> Diagnoses:
    if not machine.role.has_gateway:
        fix = "Run `pagr doctor` on the gateway's machine."
        yield unknown(f"whether a phone is linked to {machine.role.remote_url}.", fix)
        return
    status = machine.gateway_status
    described = GatewayAdmin(machine.home).channels(status.channel_problems if status else None)
    linked = any(channel.linked for channel in described)
    if not described:
        yield problem("No phone is linked.", f"Run `pagr channel add {specs()[0].kind}`.")
    for channel in described:
        kind = channel.kind
        if channel.problem:
            fix = (
                f"Mend that, or run `pagr channel add {kind}` again. Then run `pagr channel test`."
            )
            yield problem(f"{kind} is failing: {channel.problem}.", fix)
        elif not channel.linked:
            report = warning if linked else problem
            yield report(f"{kind} has no phone linked yet.", f"Run `pagr channel add {kind}`.")
        elif channel.local_only:
            fix = f"For a phone, run `pagr expose`, then `pagr channel add {kind}`."
            yield warning(f"{kind} reaches only a browser on this computer.", fix)
        elif status is None:
            fix = f"Run `{machine.role.start_command}`."
            yield unknown(f"whether {kind} works while the gateway is down.", fix)
        else:
            yield ok(f"{kind} is linked and reports no fault.")


def _running(machine: Machine, service: Service, status: ServiceStatus | None) -> Diagnosis:
    if status is None:
        return problem(machine.silent[service].message, machine.silent[service].hint)
    if locks.is_outdated(machine.home, service):
        versions = f"it runs {status.version}, and this is {__version__}"
        message = f"The {service} is from an earlier or another installation: {versions}."
        if not machine.role.has_bridge:
            return problem(message, "Run `pagr down`, then start it again.")
        return problem(message, "Run `pagr up`, which restarts it.")
    return ok(f"The {service} is running (process {status.pid}).")

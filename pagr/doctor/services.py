"""The way from the bridge to the phone."""

from contextlib import closing
from typing import Any

from pagr import __version__, locks
from pagr.cli.channel import describe_channels
from pagr.control import Service
from pagr.doctor.finding import Finding, Findings, ok, problem, unknown, warning
from pagr.doctor.machine import Machine
from pagr.gateway.local import open_store
from pagr.link_trouble import link_trouble
from pagr.login.service import LoginService
from pagr.role import Role


def bridge(machine: Machine) -> Findings:
    yield _running(machine, "bridge", machine.bridge)


def gateway(machine: Machine) -> Findings:
    role = Role.of(machine.home)  # This check reports the files, if they cannot be read.
    if role.has_gateway:
        yield _running(machine, "gateway", machine.gateway)
    if machine.bridge is None:
        return
    if machine.bridge["connected"]:
        yield ok(f"The bridge is connected to {role.remote_url or 'its gateway'}.")
    else:
        trouble = link_trouble(role, machine.bridge["linkProblem"])
        yield problem(trouble.message, trouble.hint)


def public_address(machine: Machine) -> Findings:
    if not (machine.role.served and machine.home.database.exists()):
        return
    with closing(open_store(machine.home)) as store:
        public_url = store.owner.settings().public_url
    if public_url:
        yield ok(f"Other machines pair at {public_url}.")
    else:
        fix = "Put a TLS proxy before it, and run `pagr settings set public-url https://ADDRESS`."
        yield warning("The gateway has no public address, so no other machine can pair.", fix)


def login_service(machine: Machine) -> Findings:
    service = LoginService(machine.home)
    if service.is_running():
        yield ok("Pagr is restarted after a crash.")
    elif service.is_installed():
        yield warning(
            f"{service.path} is installed, but not running.", "Run `pagr daemon install`."
        )


def channels(machine: Machine) -> Findings:
    if not machine.role.has_gateway:
        fix = "Run `pagr doctor` on the gateway's machine."
        yield unknown(f"whether a phone is linked to {machine.role.remote_url}.", fix)
        return
    described = describe_channels(machine.home, machine.gateway or {})
    linked = any(channel["linked"] for channel in described)
    if not described:
        yield problem("No phone is linked.", "Run `pagr channel add telegram`.")
    for channel in described:
        kind = channel["kind"]
        if channel["problem"]:
            fix = (
                f"Mend that, or run `pagr channel add {kind}` again. Then run `pagr channel test`."
            )
            yield problem(f"{kind} is failing: {channel['problem']}.", fix)
        elif not channel["linked"]:
            report = warning if linked else problem
            yield report(f"{kind} has no phone linked yet.", f"Run `pagr channel add {kind}`.")
        elif machine.gateway is None:
            fix = f"Run `{machine.role.start_command}`."
            yield unknown(f"whether {kind} works while the gateway is down.", fix)
        else:
            yield ok(f"{kind} is linked and reports no fault.")


def _running(machine: Machine, service: Service, status: dict[str, Any] | None) -> Finding:
    if status is None:
        return problem(machine.silent[service].message, machine.silent[service].hint)
    if locks.is_outdated(machine.home, service):
        versions = f"it runs {status['version']}, and this is {__version__}"
        message = f"The {service} is from an earlier or another installation: {versions}."
        if not machine.role.has_bridge:
            return problem(message, "Run `pagr down`, then start it again.")
        return problem(message, "Run `pagr up`, which restarts it.")
    return ok(f"The {service} is running (process {status['pid']}).")

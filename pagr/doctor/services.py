"""The way from the bridge to the phone."""

from typing import Any

from pagr import __version__
from pagr.cli.channel import describe_channels
from pagr.control import Service
from pagr.doctor.finding import Finding, Findings, ok, problem, unknown, warning
from pagr.doctor.machine import Machine


def bridge(machine: Machine) -> Findings:
    yield _running(machine, "bridge", machine.bridge)


def gateway(machine: Machine) -> Findings:
    yield _running(machine, "gateway", machine.gateway)
    if machine.bridge is None:
        return
    if machine.bridge["connected"]:
        yield ok("The bridge is connected to its gateway.")
    else:
        cause = machine.bridge["linkProblem"] or "still connecting"
        yield problem(
            f"The bridge has no gateway, so nothing is texted: {cause}.", "Run `pagr up`."
        )


def channels(machine: Machine) -> Findings:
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
            yield unknown(f"whether {kind} works while the gateway is down.", "Run `pagr up`.")
        else:
            yield ok(f"{kind} is linked and reports no fault.")


def _running(machine: Machine, service: Service, status: dict[str, Any] | None) -> Finding:
    if status is None:
        return problem(machine.silent[service].message, machine.silent[service].hint)
    if status["version"] != __version__:
        message = f"The {service} runs Pagr {status['version']}, but {__version__} is installed."
        return problem(message, "Run `pagr up`, which restarts it.")
    return ok(f"The {service} is running (process {status['pid']}).")

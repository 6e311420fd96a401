"""Every check, in the order that a request travels. To add one, write a function and list it."""

from collections.abc import Iterator
from functools import partial

from pagr.agents import known
from pagr.agents.spec import Check
from pagr.doctor import (
    acp,
    awake,
    hooks,
    projects,
    rules,
    services,
    step_up,
    storage,
    supervision,
    tailnet,
)
from pagr.doctor.python_path import python_path
from pagr.services.diagnosis import Diagnoses, Diagnosis, problem
from pagr.services.machine import Machine
from pagr.state.home import Home
from pagr.system.faults import explain

_AFTER_THE_AGENTS: dict[str, Check] = {
    "acp": acp.round_trips,
    "bridge": services.bridge,
    "projects": projects.registry,
    "unregistered": projects.unregistered,
    "policy": storage.policy,
    "rules": rules.check,
    "log": storage.log,
    "disk": storage.disk,
    "keep-awake": awake.check,
    "gateway": services.gateway,
    "step-up": step_up.check,
    "public-url": services.public_address,
    "tailscale": tailnet.check,
    "channels": services.channels,
    "login-service": supervision.login_service,
    "login-variables": supervision.kept_variables,
    "python-path": python_path,
}
# All that concerns a machine with no bridge.
_GATEWAY_CHECKS = (
    "disk",
    "gateway",
    "step-up",
    "public-url",
    "tailscale",
    "channels",
    "login-service",
    "login-variables",
)


def all_checks() -> dict[str, Check]:
    installations = known.installations().items()
    return {
        "agents": hooks.agents,
        **{f"{name}-hook": partial(hooks.round_trip, agent) for name, agent in installations},
        **{name: check for spec in known.specs() for name, check in spec.checks().items()},
        **_AFTER_THE_AGENTS,
    }


def examine(home: Home) -> Iterator[tuple[str, Diagnosis]]:
    """Each finding once, under the name of the first check that made it."""
    machine, said = Machine(home), set()
    for name, check in all_checks().items():
        if not (machine.role.has_bridge or name in _GATEWAY_CHECKS):
            continue
        for finding in _run(check, machine):
            if finding not in said:
                said.add(finding)
                yield name, finding


def _run(check: Check, machine: Machine) -> Diagnoses:
    """A file that a check cannot use is a finding, and the other checks still run."""
    try:
        yield from check(machine)
    except Exception as raised:
        error = explain(raised, machine.home.database)
        if error is None:
            raise
        yield problem(error.message, error.hint)


def __getattr__(name: str) -> dict[str, Check]:
    if name == "CHECKS":
        return all_checks()
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

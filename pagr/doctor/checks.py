"""Every check, in the order that a request travels. To add one, write a function and list it."""

from collections.abc import Callable, Iterator
from functools import partial

from pagr.agents.known import AGENTS
from pagr.doctor import claude, codex, hooks, projects, services, storage
from pagr.doctor.finding import Finding, Findings, problem
from pagr.doctor.machine import Machine
from pagr.doctor.python_path import python_path
from pagr.faults import explain
from pagr.home import Home

Check = Callable[[Machine], Findings]

CHECKS: dict[str, Check] = {
    "agents": hooks.agents,
    **{f"{name}-hook": partial(hooks.round_trip, agent) for name, agent in AGENTS.items()},
    "claude-settings": claude.user_settings,
    "claude-project-settings": claude.project_settings,
    "auto-mode": claude.auto_mode,
    "codex-trust": codex.trust,
    "bridge": services.bridge,
    "projects": projects.registry,
    "unregistered": projects.unregistered,
    "policy": storage.policy,
    "log": storage.log,
    "disk": storage.disk,
    "gateway": services.gateway,
    "public-url": services.public_address,
    "channels": services.channels,
    "login-service": services.login_service,
    "python-path": python_path,
}
# All that concerns a machine with no bridge.
_GATEWAY_CHECKS = ("disk", "gateway", "public-url", "channels", "login-service")


def examine(home: Home) -> Iterator[tuple[str, Finding]]:
    """Each finding once, under the name of the first check that made it."""
    machine, said = Machine(home), set()
    for name, check in CHECKS.items():
        if not (machine.role.has_bridge or name in _GATEWAY_CHECKS):
            continue
        for finding in _run(check, machine):
            if finding not in said:
                said.add(finding)
                yield name, finding


def _run(check: Check, machine: Machine) -> Findings:
    """A file that a check cannot use is a finding, and the other checks still run."""
    try:
        yield from check(machine)
    except Exception as raised:
        error = explain(raised, machine.home.database)
        if error is None:
            raise
        yield problem(error.message, error.hint)

"""A round trip through the very command that each agent would run."""

import secrets
import shlex
import subprocess

import msgspec

from events.text import one_line
from pagr.agents.installation import Installation
from pagr.agents.known import none_found, present_agents
from pagr.bridge.probe import Echo, encode_probe
from pagr.services.diagnosis import Diagnoses, Diagnosis, ok, problem, unknown
from pagr.services.machine import Machine

_PATIENCE_SECONDS = 15  # Longer than the hook waits for the bridge's first reply.
_RESTART = "Run `pagr down`, then `pagr up`."


def agents(machine: Machine) -> Diagnoses:
    if not present_agents():
        yield problem(none_found(), "Install one, then run `pagr up`.")


def round_trip(agent: Installation, machine: Machine) -> Diagnoses:
    if not agent.is_present():
        return
    path, command = agent.settings_path(), agent.installed_command()
    if command is None:
        message = f"{agent.title}'s requests do not reach Pagr's hook, which is not in {path}."
        yield problem(message, _reinstall(agent))
        return
    finding = _probe(agent, machine, command)
    yield finding
    if finding.fix != _reinstall(agent) and not agent.is_installed(machine.home):
        yield problem(f"Pagr's hooks in {path} are incomplete or out of date.", _reinstall(agent))


def _probe(agent: Installation, machine: Machine, command: str) -> Diagnosis:
    hook, token, roots = f"{agent.title}'s hook", secrets.token_hex(16), machine.roots()
    if elsewhere := _other_socket(command, str(machine.home.socket("bridge"))):
        message = f"{hook} calls {elsewhere}, but this PAGR_HOME is {machine.home.root}."
        return problem(message, _reinstall(agent))
    folder = roots[0] if roots else "/"
    try:
        run = subprocess.run(
            ["/bin/sh", "-c", command],
            input=encode_probe(token, folder),
            cwd=folder,
            capture_output=True,
            timeout=_PATIENCE_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return problem(f"{hook} did not end within {_PATIENCE_SECONDS} s.", _reinstall(agent))
    if run.returncode:
        last_words = run.stderr.decode(errors="replace").strip().rpartition("\n")[2]
        cause = one_line(last_words, 300).rstrip(".") or "it printed no reason"
        return problem(f"{hook} fails with exit code {run.returncode}: {cause}.", _reinstall(agent))
    if machine.bridge_status is None:
        return unknown(f"whether {hook} gets through while the bridge is down.", "Run `pagr up`.")
    if not run.stdout:
        return problem(f"{hook} runs, but the bridge gives it no answer.", _RESTART)
    echo = _read_echo(run.stdout)
    if echo is None or (echo.token, echo.pid) != (token, machine.bridge_status.pid):
        return problem(
            f"{hook} prints something other than the bridge's answer.", _reinstall(agent)
        )
    if roots and not echo.rated:
        return problem(f"{hook} gets through, but the bridge has no project at {folder}.", _RESTART)
    return ok(f"{hook} reaches the bridge and brings back its answer.")


def _other_socket(command: str, ours: str) -> str | None:
    try:
        words = shlex.split(command)
    except ValueError:
        return None  # Running it gives the shell's own complaint.
    return next((word for word in words if word.endswith("bridge.sock") and word != ours), None)


def _read_echo(output: bytes) -> Echo | None:
    try:
        return msgspec.json.decode(output, type=Echo)
    except (msgspec.DecodeError, UnicodeError):
        return None


def _reinstall(agent: Installation) -> str:
    return f"Run `pagr hook install {agent.name}`."

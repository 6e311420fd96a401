"""Pagr's own files."""

from pagr.audit.describe import counted
from pagr.audit.verify import verify_chain
from pagr.services import locks
from pagr.services.diagnosis import Diagnoses, Diagnosis, ok, problem, warning
from pagr.services.machine import Machine
from pagr.state.home import Home
from pagr.state.policy_file import PolicyFile
from pagr.system.faults import lack_of_room


def disk(machine: Machine) -> Diagnoses:
    if full := lack_of_room(machine.home.root):
        yield problem(full.message, full.hint)


def log(machine: Machine) -> Diagnoses:
    check = verify_chain(machine.home.event_log, lambda: locks.is_held(machine.home, "bridge"))
    bridge, is_empty = machine.bridge_status, not (check.records or check.damage)
    if bridge and (is_empty if bridge.log_is_lost is None else bridge.log_is_lost):
        yield lost_log(machine.home)
    elif check.damage:
        yield problem(check.damage.message, check.damage.hint)
    elif check.records:
        yield ok(f"The log's chain is intact: {counted(check.records, 'record')}.")


def lost_log(home: Home) -> Diagnosis:
    message = f"The bridge is running, but its log is gone from {home.event_log}."
    return problem(message, "Run `pagr down`, put the log back if you can, then run `pagr up`.")


def policy(machine: Machine) -> Diagnoses:
    stored = PolicyFile(machine.home).load()
    if machine.bridge_status and machine.policy() != stored:
        message = f"The bridge enforces other settings than {machine.home.policy} holds."
        yield warning(message, "To adopt the file, run `pagr down`, then `pagr up`.")
    elif machine.home.policy.exists():
        yield ok("The policy file is readable.")

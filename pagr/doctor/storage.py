"""Pagr's own files."""

from pagr import locks
from pagr.audit.describe import counted
from pagr.audit.verify import verify_chain
from pagr.doctor.finding import Findings, ok, problem, warning
from pagr.doctor.machine import Machine
from pagr.faults import lack_of_room
from pagr.policy_file import PolicyFile


def disk(machine: Machine) -> Findings:
    if full := lack_of_room(machine.home.root):
        yield problem(full.message, full.hint)


def log(machine: Machine) -> Findings:
    check = verify_chain(machine.home.event_log, lambda: locks.is_held(machine.home, "bridge"))
    if check.damage:
        yield problem(check.damage.message, check.damage.hint)
    elif check.records:
        yield ok(f"The log's chain is intact: {counted(check.records, 'record')}.")
    elif machine.bridge:
        message = f"The bridge is running, but its log is gone from {machine.home.event_log}."
        yield problem(message, "Run `pagr down`, put the log back if you can, then run `pagr up`.")


def policy(machine: Machine) -> Findings:
    stored = PolicyFile(machine.home).load()
    if machine.bridge and machine.policy() != stored:
        message = f"The bridge enforces other settings than {machine.home.policy} holds."
        yield warning(message, "To adopt the file, run `pagr down`, then `pagr up`.")
    elif machine.home.policy.exists():
        yield ok("The policy file is readable.")

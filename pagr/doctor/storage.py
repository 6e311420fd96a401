"""Pagr's own files."""

from pagr.audit.describe import counted
from pagr.audit.witness import Comparison
from pagr.gateway.own_heads import ask_gateway
from pagr.services import locks
from pagr.services.diagnosis import Diagnoses, Diagnosis, ok, problem, unknown, warning
from pagr.services.machine import Machine
from pagr.state.home import Home
from pagr.state.policy_file import PolicyFile
from pagr.system.faults import lack_of_room


def disk(machine: Machine) -> Diagnoses:
    if full := lack_of_room(machine.home.root):
        yield problem(full.message, full.hint)


def log(machine: Machine) -> Diagnoses:
    home = machine.home
    compared = Comparison(home.event_log, lambda: locks.is_held(home, "bridge"), ask_gateway(home))
    check = compared.check
    bridge, is_empty = machine.bridge_status, not (check.records or check.damage)
    if bridge and (is_empty if bridge.log_is_lost is None else bridge.log_is_lost):
        yield lost_log(machine.home)
    elif check.damage:
        yield problem(check.damage.message, check.damage.hint)
    elif check.records:
        yield ok(f"The log's chain is intact: {counted(check.records, 'record')}.")
        yield from _heads(compared)


def _heads(compared: Comparison) -> Diagnoses:
    if regain := compared.regain():
        yield warning(regain.message, regain.hint)
    elif kept := compared.furthest:
        yield ok(f"The log holds record {kept.seq}, the head that {compared.witness.name} keeps.")
    elif compared.witness.url and (why := compared.why_unchecked()):
        yield unknown(f"whether the log holds the gateway's head. {why.message}", why.hint)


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

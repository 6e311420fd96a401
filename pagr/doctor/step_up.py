"""Step-up that nothing can pass, as after the loss of the gateway's database."""

from pagr.gateway.admin import GatewayAdmin
from pagr.services.diagnosis import Diagnoses, problem
from pagr.services.machine import Machine
from pagr.state.home import Home


def check(machine: Machine) -> Diagnoses:
    if machine.role.has_gateway:
        yield from findings(machine.home)


def findings(home: Home) -> Diagnoses:
    if fault := GatewayAdmin(home).step_up_fault():
        yield problem(fault.message, fault.hint)

"""Whether Pagr can keep this machine awake."""

import trio

from pagr.services.diagnosis import Diagnoses, ok, warning
from pagr.services.machine import Machine
from pagr.system import power

_FIX = "Set the machine not to sleep, or run `pagr settings set keep-awake off` if it never does."


def check(machine: Machine) -> Diagnoses:
    if machine.home.keep_awake_off.exists():
        yield ok("keep-awake is off, so this machine may sleep while an agent works")
        return
    # The bridge may run in another session than this command, with other rights.
    cause = machine.bridge_status and machine.bridge_status.awake_problem
    try:
        way = None if cause else trio.run(power.try_holding)
    except power.CannotHold as failure:
        way, cause = None, str(failure)
    if way is None:
        yield warning(f"Pagr cannot keep this machine awake: {cause}.", _FIX)
    elif way.is_partial:
        message = "This session may hold off only idle sleep, which some desktops ignore."
        yield warning(message, "Start Pagr at the machine itself, or set it not to sleep.")
    else:
        yield ok(f"{way.command[0]} can keep this machine awake")

"""A real greeting to each ACP agent that is installed, and the file that adds more."""

import shutil

import trio

from events.errors import PagrError
from events.text import one_line
from pagr.agents import known
from pagr.agents.acp.run import AcpAgent
from pagr.agents.added import added_specs
from pagr.agents.runs.process import search_path
from pagr.services.diagnosis import Diagnoses, ok, problem, warning
from pagr.services.machine import Machine


def round_trips(machine: Machine) -> Diagnoses:
    try:
        added = added_specs(machine.home)
    except PagrError as error:
        added = []
        yield problem(error.message, error.hint)
    for spec in (*known.startable(), *added):
        program = shutil.which(spec.program or spec.name, path=search_path())
        if program and spec.driver and isinstance(agent := spec.driver(), AcpAgent):
            if fault := trio.run(agent.fault_in_greeting, program):
                fix = "Update it, and check that it starts in a terminal."
                yield warning(f"Pagr cannot start a run of it. {one_line(fault, 600)}", fix)
            else:
                yield ok(f"{spec.title} answers over ACP.")
        elif not program and spec in added:
            fix = f"Install it, or correct its command in {machine.home.agents}."
            yield warning(f"The program for {spec.name} was not found.", fix)

"""The one moment at which a repository's code could run as `pagr`: before Pagr's first line."""

import os

from events.containment import is_under
from pagr.services.diagnosis import Diagnoses, warning
from pagr.services.machine import Machine


def python_path(machine: Machine) -> Diagnoses:
    value = os.environ.get("PYTHONPATH")
    for folder in value.split(os.pathsep) if value else ():
        real = os.path.realpath(folder)
        if not os.path.isabs(folder) or any(is_under(real, root) for root in machine.roots()):
            yield warning(
                f'PYTHONPATH holds "{folder}", so Python would run a project\'s sitecustomize.py or'
                " re.py before the `pagr` command can shut it out. Hooks and services are safe.",
                "Add to your shell's settings: alias pagr='PYTHONPATH= pagr'",
            )
            return

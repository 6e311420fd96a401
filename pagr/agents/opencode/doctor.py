"""What can keep OpenCode from loading a plugin that is in place."""

import os

from pagr.agents.opencode.install import OPENCODE
from pagr.services.diagnosis import Diagnoses, problem
from pagr.services.machine import Machine


def plugins_are_on(machine: Machine) -> Diagnoses:
    if OPENCODE.is_present() and os.environ.get("OPENCODE_PURE", "").lower() in ("1", "true"):
        yield problem(
            "OPENCODE_PURE is set, so OpenCode loads no plugin, and Pagr hears nothing from it.",
            "Unset OPENCODE_PURE.",
        )

"""The first process in a new network namespace: it starts the scripted model and becomes claude.

Arguments: SCRIPT_FILE RESULTS_FILE CLAUDE [ARGUMENT...]
"""

import json
import sys
from pathlib import Path

from tools.drivers import namespace
from tools.fakes.scripted_anthropic import ScriptedAnthropic


def main() -> None:
    script_file, results_file, *command = sys.argv[1:]
    namespace.bring_up_only_loopback()
    model = ScriptedAnthropic(json.loads(Path(script_file).read_bytes()), Path(results_file))
    namespace.become(command, model, {"ANTHROPIC_BASE_URL": model.url})

"""The first process in a new network namespace: it starts the scripted model and becomes codex.

Arguments: SCRIPT_FILE CODEX [ARGUMENT...]
"""

import json
import sys
from pathlib import Path

from tools.drivers import namespace
from tools.fakes.scripted_openai import ScriptedOpenAI


def main() -> None:
    script_file, *command = sys.argv[1:]
    namespace.bring_up_only_loopback()
    script = Path(script_file)
    model = ScriptedOpenAI(json.loads(script.read_bytes()), script.with_name("received.jsonl"))
    namespace.become(command, model, {})

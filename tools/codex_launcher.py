"""The first process in a new network namespace: it starts the scripted model and becomes codex.

Arguments: SCRIPT_FILE CODEX [ARGUMENT...]
"""

import json
import sys
from pathlib import Path

from tools import namespace
from tools.scripted_openai import ScriptedOpenAI


def main() -> None:
    script_file, *command = sys.argv[1:]
    namespace.bring_up_only_loopback()
    namespace.become(command, ScriptedOpenAI(json.loads(Path(script_file).read_bytes())), {})

"""The first process in a new network namespace: it starts the chat model and becomes the agent.

Arguments: SCRIPT_FILE RECORD_FILE AGENT [ARGUMENT...]
"""

import json
import sys
from pathlib import Path

from tools.drivers import namespace
from tools.fakes.scripted_chat import ScriptedChat


def main() -> None:
    script_file, record_file, *command = sys.argv[1:]
    namespace.bring_up_only_loopback()
    model = ScriptedChat(json.loads(Path(script_file).read_bytes()), Path(record_file))
    namespace.become(command, model, {})

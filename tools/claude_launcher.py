"""The first process in a new network namespace: it starts the scripted model and becomes claude.

Arguments: SCRIPT_FILE RESULTS_FILE CLAUDE [ARGUMENT...]
"""

import fcntl
import json
import os
import socket
import struct
import sys
from pathlib import Path
from typing import NoReturn

from tools.scripted_anthropic import ScriptedAnthropic

# From Linux's <linux/sockios.h> and <net/if.h>.
_GET_FLAGS, _SET_FLAGS, _UP = 0x8913, 0x8914, 0x1
_INTERFACE_REQUEST = struct.Struct("16sH22x")


def main() -> None:
    script_file, results_file, *command = sys.argv[1:]
    _bring_up_only_loopback()
    model = ScriptedAnthropic(json.loads(Path(script_file).read_bytes()), Path(results_file))
    claude_pid = os.getpid()  # The driver and the CLI's status file then agree on the pid.
    if os.fork() == 0:
        _serve_while_child_of(claude_pid, model)
    os.execve(command[0], command, os.environ | {"ANTHROPIC_BASE_URL": model.url})


def _bring_up_only_loopback() -> None:
    with socket.socket() as handle:
        for _, name in socket.if_nameindex():
            reply = fcntl.ioctl(handle, _GET_FLAGS, _INTERFACE_REQUEST.pack(name.encode(), 0))
            if _INTERFACE_REQUEST.unpack(reply)[1] & _UP:
                sys.exit(f"{name} is up, so this is not a new network namespace")
        fcntl.ioctl(handle, _SET_FLAGS, _INTERFACE_REQUEST.pack(b"lo", _UP))


def _serve_while_child_of(parent: int, model: ScriptedAnthropic) -> NoReturn:
    os.setsid()  # Keys typed at the CLI's terminal must not signal the model.
    model.timeout = 0.1
    while os.getppid() == parent:
        model.handle_request()
    os._exit(0)

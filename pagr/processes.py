"""Starting and stopping the bridge and the gateway from the CLI."""

import os
import re
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from importlib import import_module
from typing import Any, Literal

from events.errors import PagrError
from pagr import control, locks
from pagr.control import Service
from pagr.faults import lack_of_room
from pagr.home import Home, make_private_folder
from pagr.stderr_file import clear, stderr_path

_START_SECONDS = 60
_STOP_SECONDS = 10
_CHANNEL_TOKENS = (
    "PAGR_TELEGRAM_TOKEN",
    "PAGR_NTFY_TOKEN",
    "PAGR_TWILIO_TOKEN",
    "TWILIO_AUTH_TOKEN",
)
_SUPERVISOR_STOP_SECONDS = 45  # It first stops both services.
_LAST_WORDS = re.compile(r"^error: (.*)\nhint: (.*)$", re.MULTILINE)


def own_command(*arguments: str) -> list[str]:
    start = import_module("_pagr_start").__file__ or ""  # The name that `start.py` is installed as.
    return [sys.executable, "-I", start, *arguments]


def spawn(home: Home, service: Service, options: Sequence[str] = ()) -> subprocess.Popen[bytes]:
    """By absolute path, isolated and away from the repository, so that none of its code can run."""
    if full := lack_of_room(home.root):
        raise full
    make_private_folder(home.diagnostics)
    verb = "run" if service == "bridge" else "gateway"
    env = {name: value for name, value in os.environ.items() if name not in _CHANNEL_TOKENS}
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    with open(os.open(stderr_path(home, service), flags, 0o600), "wb") as stderr:
        clear(stderr.fileno())
        return subprocess.Popen(
            own_command("daemon", verb, "--quiet", *options),
            cwd="/",
            env=env | {"PAGR_HOME": str(home.root)},
            stdin=subprocess.DEVNULL,
            stdout=stderr,
            stderr=stderr,
            start_new_session=True,
        )


def await_ready(
    home: Home, service: Service, child: subprocess.Popen[bytes], give_up: Callable[[], bool] = bool
) -> Any:
    """Returns the service's status, or raises the error that it exited with."""

    def status() -> Any:
        if child.poll() is None:
            return give_up() or control.call_if_running(home, service, "status")
        error = last_error(home, service) or _see_diagnostics(home, f"The {service} did not start.")
        error.exit_code = max(child.returncode, 1)
        raise error

    if ready := wait_for(status, _START_SECONDS):
        return ready
    raise _see_diagnostics(home, f"The {service} is taking too long to start.")


def last_error(home: Home, service: Service) -> PagrError | None:
    """Why a service that is not running stopped, as far as can be told."""
    with suppress(OSError):
        if words := _LAST_WORDS.search(stderr_path(home, service).read_text(errors="replace")):
            return PagrError(words[1], words[2])
    return lack_of_room(home.root)  # A copy-on-write disk has no room even to overwrite.


def stop(home: Home, service: Service | Literal["supervisor"], abruptly: bool = False) -> bool:
    """False if it was not running.

    An orderly stop denies what is waiting. An abrupt one leaves that to the next bridge.
    """
    pid = locks.holder(home, service)
    if pid is None:
        return False
    patience = _SUPERVISOR_STOP_SECONDS if service == "supervisor" else _STOP_SECONDS
    for sign in (signal.SIGKILL,) if abruptly else (signal.SIGTERM, signal.SIGKILL):
        with suppress(ProcessLookupError):
            os.kill(pid, sign)
        if wait_for(lambda: not locks.is_held(home, service), patience):
            return True
    raise _see_diagnostics(home, f"The {service} (process {pid}) does not stop.")


def wait_for(condition: Callable[[], Any], seconds: float, step: float = 0.02) -> Any:
    """The condition's first true result, or None."""
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        if result := condition():
            return result
        time.sleep(step)
    return None


def _see_diagnostics(home: Home, message: str) -> PagrError:
    return PagrError(message, f"The files in {home.diagnostics} may say why.")

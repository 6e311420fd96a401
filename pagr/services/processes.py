"""Starting and stopping the bridge and the gateway from the CLI."""

import os
import re
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, Literal

from events.errors import NotRunning, PagrError
from pagr.services import control, locks
from pagr.services.own_command import own_command as own_command  # A released name.
from pagr.state.home import Home
from pagr.state.role import Service
from pagr.state.stderr_file import clear, stderr_path
from pagr.system.faults import lack_of_room
from pagr.system.folders import make_private_folder

_START_SECONDS = 60
_STOP_SECONDS = 10
_SUPERVISOR_STOP_SECONDS = 45  # It first stops both services.
_LAST_WORDS = re.compile(r"^error: (.*)\nhint: (.*)$", re.MULTILINE)


def spawn(home: Home, service: Service, options: Sequence[str] = ()) -> subprocess.Popen[bytes]:
    if full := lack_of_room(home.root):
        raise full
    make_private_folder(home.diagnostics)
    verb = "run" if service == "bridge" else "gateway"
    flags = os.O_WRONLY | os.O_CREAT | os.O_TRUNC
    with open(os.open(stderr_path(home, service), flags, 0o600), "wb") as stderr:
        clear(stderr.fileno())
        return launch(home, [verb, "--quiet", *options], stderr.fileno())


def launch(home: Home, arguments: Sequence[str], output: int) -> subprocess.Popen[bytes]:
    """By absolute path, isolated and away from the repository, so that none of its code can run."""
    return subprocess.Popen(
        own_command("daemon", *arguments),
        cwd="/",
        env=os.environ | {"PAGR_HOME": str(home.root)},
        stdin=subprocess.DEVNULL,
        stdout=output,
        stderr=subprocess.STDOUT,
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
        if error := error_in(stderr_path(home, service).read_bytes()):
            return error
    return lack_of_room(home.root)  # A copy-on-write disk has no room even to overwrite.


def why_silent(home: Home, service: Service, start_command: str) -> NotRunning:
    error = control.unreachable(home, service, start_command)
    last = None if locks.is_held(home, service) else last_error(home, service)
    return NotRunning(f"{error.message} {last.message}", last.hint) if last else error


def error_in(output: bytes) -> PagrError | None:
    words = _LAST_WORDS.search(output.decode(errors="replace"))
    return PagrError(words[1], words[2]) if words else None


def stop(home: Home, service: Service | Literal["supervisor"], abruptly: bool = False) -> bool:
    """False if it was not running.

    An orderly stop denies what is waiting. An abrupt one leaves that to the next bridge.
    """
    pids = set(locks.holders(home, service))
    if not pids:
        return False

    def left() -> set[int]:
        """An id is this service's only for as long as it holds the lock."""
        return pids.intersection(locks.holders(home, service))

    patience = _SUPERVISOR_STOP_SECONDS if service == "supervisor" else _STOP_SECONDS
    for sign in (signal.SIGKILL,) if abruptly else (signal.SIGTERM, signal.SIGKILL):
        for pid in left():
            with suppress(ProcessLookupError):
                os.kill(pid, sign)
        if wait_for(lambda: not left(), patience):
            return True
    raise _see_diagnostics(home, f"The {service} (process {min(pids)}) does not stop.")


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

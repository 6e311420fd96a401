"""The supervisor's hands: starting what is missing, replacing what is frozen, and stopping."""

import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable, Mapping
from contextlib import suppress

import structlog

from events.errors import PagrError
from pagr.services import calls, locks, processes, restarts
from pagr.services.login.kept_variables import KeptVariables
from pagr.services.stopping import stop_pair
from pagr.state.home import Home
from pagr.state.role import Role, Service
from pagr.state.stderr_file import stderr_path
from pagr.system.diagnostics import write_diagnostics
from pagr.system.files import locked
from pagr.system.folders import make_private_folder

_LOCK_SECONDS = 20
_READY_SECONDS = 10

log = structlog.get_logger()


def revive(home: Home, troubles: Mapping[str, str]) -> list[str]:
    """`troubles` has a `Pulse.trouble` by service. Returns those that this machine does not run."""
    called_off = threading.Event()
    signal.signal(signal.SIGTERM, lambda *_: called_off.set())
    _keep_diagnostics(home)
    try:
        with locked(home.lock("up")):
            # Either may have changed while this waited for the lock.
            services = Role.of(home).services
            if called_off.is_set() or not locks.is_held(home, "supervisor"):
                return []
            if not locks.background_holder(home, "supervisor"):
                os.environ.update(KeptVariables(home).load())
            due = [service for service in services if service in troubles]
            started = {each: _restart(home, each, troubles[each]) for each in due}
            children = {service: child for service, child in started.items() if child}
            for service, child in children.items():
                _await_lock(home, service, child)
    except (PagrError, OSError) as error:
        log.error("cannot start", cause=str(error))
        return []
    deadline = time.monotonic() + _READY_SECONDS
    _bring_together(home, children, lambda: called_off.is_set() or time.monotonic() > deadline)
    return [service for service in troubles if service not in services]


def stop(home: Home) -> None:
    _keep_diagnostics(home)
    if trouble := stop_pair(home).trouble:
        log.error("what was waiting is not recorded as denied", cause=trouble.message)


def _restart(home: Home, service: Service, trouble: str) -> subprocess.Popen[bytes] | None:
    cause = None
    if trouble.isdigit() and int(trouble) in locks.holders(home, service):
        processes.stop(home, service, abruptly=True)  # What waits is left to the next one.
        cause = "It had stopped answering."
    elif locks.is_held(home, service):
        return None
    elif trouble == "ended":
        error = processes.last_error(home, service)
        cause = error.message if error else "It had crashed or been killed."
    log.info("starting", service=service, cause=cause, last_words=_last_words(home, service))
    child = processes.spawn(home, service)
    if cause:
        restarts.note(home, service, cause)
    return child


def _last_words(home: Home, service: Service) -> str | None:
    """The next start writes over them."""
    with suppress(OSError):
        return stderr_path(home, service).read_text(errors="replace").strip()[-2000:] or None
    return None


def _await_lock(home: Home, service: Service, child: subprocess.Popen[bytes]) -> None:
    """Until then `pagr down` could not find it."""
    if not processes.wait_for(
        lambda: child.poll() is not None or locks.is_held(home, service), _LOCK_SECONDS
    ):
        child.kill()


def _bring_together(
    home: Home, children: Mapping[Service, subprocess.Popen[bytes]], give_up: Callable[[], bool]
) -> None:
    """Left alone, the bridge would try its gateway again only after a pause."""
    if "gateway" in children:
        with suppress(PagrError):
            processes.await_ready(home, "gateway", children["gateway"], give_up)
            calls.RECONNECT.if_running(home)


def _keep_diagnostics(home: Home) -> None:
    os.umask(0o077)
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())  # If there can be no file.
    if home.root.is_dir():
        with suppress(PagrError, OSError):
            make_private_folder(home.diagnostics)
            write_diagnostics(home.diagnostics / "supervisor.log", also_to_stderr=False)

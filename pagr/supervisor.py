"""What systemd or launchd runs: it starts this machine's services, and restarts any that ends.

It watches locks rather than children, so it also looks after what `pagr up` started. It exits 0
when asked to stop, which is how `pagr down` differs from a crash.
"""

import os
import signal
import subprocess
import time
from dataclasses import dataclass

import structlog

from events.errors import PagrError, Refused
from pagr import control, locks, processes
from pagr.control import Service
from pagr.diagnostics import write_diagnostics
from pagr.files import locked
from pagr.home import Home, make_private_folder
from pagr.role import Role

_LOOK_SECONDS = 0.5
_LONGEST_PAUSE_SECONDS = 60

log = structlog.get_logger()


@dataclass
class _Pace:
    """A service that keeps failing is started ever less often."""

    pause: float = 0.5
    started: float = float("-inf")

    def take_turn(self) -> bool:
        waited = time.monotonic() - self.started
        if waited < self.pause:
            return False
        lasted = waited > 2 * _LONGEST_PAUSE_SECONDS
        self.pause = 1 if lasted else min(self.pause * 2, _LONGEST_PAUSE_SECONDS)
        self.started = time.monotonic()
        return True


class Supervisor:
    def __init__(self, home: Home) -> None:
        self._home = home
        self._stopping = False
        self._children: list[subprocess.Popen[bytes]] = []
        self._paces: dict[Service, _Pace] = {"gateway": _Pace(), "bridge": _Pace()}
        self._complaint = ""

    def run(self) -> bool:
        """False if another is running already."""
        for stop_signal in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(stop_signal, self._stop)
        os.umask(0o077)
        self._home.create()
        try:
            locks.hold_for_life(self._home, "supervisor")
        except Refused:
            return False
        make_private_folder(self._home.diagnostics)
        write_diagnostics(self._home.diagnostics / "supervisor.log", also_to_stderr=False)
        while not self._stopping:
            self._look()
            time.sleep(_LOOK_SECONDS)
        processes.stop(self._home, "bridge")
        processes.stop(self._home, "gateway")
        for child in self._children:
            child.terminate()  # One that is still starting holds no lock yet.
            child.wait()
        return True

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _look(self) -> None:
        self._children = [child for child in self._children if child.poll() is None]
        try:
            if self._missing() and not locks.is_held(self._home, "up"):
                with locked(self._home.lock("up")):
                    for service in self._missing():
                        if not self._stopping and self._paces[service].take_turn():
                            self._start(service)
        except (PagrError, OSError) as error:
            if str(error) != self._complaint:
                log.error("cannot start", cause=str(error))
            self._complaint = str(error)

    def _missing(self) -> list[Service]:
        services = Role.of(self._home).services
        return [service for service in services if not locks.is_held(self._home, service)]

    def _start(self, service: Service) -> None:
        earlier = processes.last_error(self._home, service)
        log.info("starting", service=service, last_error=earlier and earlier.message)
        child = processes.spawn(self._home, service)
        self._children.append(child)
        processes.await_ready(self._home, service, child, lambda: self._stopping)
        control.call_if_running(self._home, "bridge", "reconnect")

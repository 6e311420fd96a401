"""Watches this machine's services, and has any that dies or freezes started again.

It runs all day, so it loads next to nothing and leaves the work to `revival`, in a process that
ends. It watches locks rather than children, so it looks after whatever `pagr up` started. It exits
0 when asked to stop, which is how `pagr down` differs from a crash.
"""

import os
import signal
import subprocess
import time
from contextlib import suppress

from events.errors import Refused
from pagr.services import locks
from pagr.services.own_command import own_command
from pagr.services.pulse import LOOK_SECONDS, Pulse
from pagr.state.home import Home

_LONGEST_PAUSE_SECONDS = 60
_QUICK_RESTARTS = 8
_HOMELESS_LOOKS = 10
_TAKEOVER_LOOKS = 10


class Pace:
    """A service that keeps failing is started ever less often."""

    def __init__(self) -> None:
        self._started = float("-inf")
        self._restarts = 0
        self._pause = 1

    def take_turn(self, now: float, came_up: bool) -> bool:
        waited = now - self._started
        if came_up and waited > 2 * _LONGEST_PAUSE_SECONDS:
            self._restarts, self._pause = 0, 1
        if not (came_up and self._restarts < _QUICK_RESTARTS):
            if waited < self._pause:
                return False
            self._pause = min(self._pause * 2, _LONGEST_PAUSE_SECONDS)
        self._restarts += 1
        self._started = now
        return True


class Supervisor:
    def __init__(self, home: Home, background: bool = False) -> None:
        """One in the `background` is `pagr up`'s own, and gives way to a service manager's."""
        self._home = home
        self._background = background
        self._stopping = False
        self._pulses = {name: Pulse(home, name) for name in ("gateway", "bridge")}
        self._paces = {name: Pace() for name in self._pulses}
        self._unwanted: set[str] = set()
        self._reviver: subprocess.Popen[str] | None = None

    def run(self) -> bool:
        """False if another is running already."""
        for stop_signal in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
            signal.signal(stop_signal, self._stop)
        os.umask(0o077)
        self._home.create()
        if not self._background:
            self._take_over()
        try:
            hold = locks.hold_for_life(self._home, "supervisor", self._background)
        except Refused:
            return False
        homeless = 0
        while not self._stopping:
            homeless = 0 if os.path.isdir(self._home.root) else homeless + 1
            if homeless > _HOMELESS_LOOKS:
                return True  # The services have ended by themselves.
            hold.renew()
            with suppress(OSError):  # Out of memory or of files. The next look may do better.
                self._look(may_start=not homeless)
            time.sleep(LOOK_SECONDS)
        self._stop_services()
        return True

    def _stop(self, *_: object) -> None:
        self._stopping = True

    def _take_over(self) -> None:
        for _ in range(_TAKEOVER_LOOKS):
            if not (pid := locks.background_holder(self._home, "supervisor")):
                return
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGKILL)  # Asked politely, it would stop the services.
            time.sleep(LOOK_SECONDS / 10)

    def _look(self, may_start: bool) -> None:
        for name, pulse in self._pulses.items():
            pulse.look()
            if pulse.is_running:
                self._unwanted.discard(name)
        if self._reviver:
            if self._reviver.poll() is not None:
                self._unwanted |= set(self._reviver.communicate()[0].split())
                self._reviver = None
        elif may_start and not locks.is_held(self._home, "up") and (due := self._due()):
            self._reviver = self._begin("revive", *due)

    def _due(self) -> list[str]:
        due = []
        for name, pulse in self._pulses.items():
            is_needed = pulse.trouble and name not in self._unwanted
            if is_needed and self._paces[name].take_turn(time.monotonic(), pulse.came_up):
                due.append(f"{name}={pulse.trouble}")
                pulse.expect_another()
        return due

    def _stop_services(self) -> None:
        if self._reviver:
            self._reviver.terminate()
            self._reviver.communicate()
        with self._begin("stop") as stopper:
            stopper.communicate()
        if stopper.returncode:  # Pagr's installation may be gone.
            for name in ("bridge", "gateway"):
                for pid in locks.holders(self._home, name):
                    with suppress(ProcessLookupError):
                        os.kill(pid, signal.SIGTERM)

    def _begin(self, *arguments: str) -> "subprocess.Popen[str]":
        return subprocess.Popen(
            own_command("daemon", *arguments),
            cwd="/",
            env=os.environ | {"PAGR_HOME": str(self._home.root)},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
        )


def supervise(background: bool) -> None:
    if not Supervisor(Home.locate(), background).run():
        print("Pagr is supervised already.")  # An error would have the manager try again.

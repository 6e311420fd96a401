"""Whether one service lives: it holds its lock, and its event loop answers.

Silence is counted in looks and not by a clock, so a laptop's sleep is never taken for a freeze.
"""

import socket

from pagr.services import locks
from pagr.state.home import Home

LOOK_SECONDS = 1
LOOKS_BETWEEN_CALLS = 5
FROZEN_LOOKS = 20
STARTING_LOOKS = 120  # Before it listens, it may have a long log or a database to go through.

# Any reply will do, even that there is no such method.
_CALL = b'{"method":"ping"}\n'


class Pulse:
    def __init__(self, home: Home, service: str) -> None:
        self._home = home
        self._service = service
        self._call: socket.socket | None = None
        self._silent = 0  # Looks since it last answered.
        self._has_listened = False
        self.pid: int | None = None  # Of the last one seen.
        self.is_running = False
        self.came_up = False

    @property
    def trouble(self) -> str | None:
        """For `revival`: `absent`, `ended`, or the id of a process that is frozen."""
        if not self.is_running:
            return "ended" if self.pid else "absent"
        patience = FROZEN_LOOKS if self._has_listened else STARTING_LOOKS
        return str(self.pid) if self._silent >= patience else None

    def look(self) -> None:
        pid = next(iter(locks.named(self._home, self._service)), None)
        self.is_running = pid is not None
        if not self.is_running:
            return
        if pid != self.pid:
            self._hang_up()
            self.pid, self._silent, self._has_listened, self.came_up = pid, 0, False, False
        self._silent += 1
        try:
            self._listen()
        except OSError:
            self._hang_up()

    def expect_another(self) -> None:
        """So that a start which fails does not pass for one that came up."""
        self.came_up = False

    def _listen(self) -> None:
        """One call stays open for as long as it takes, so a slow answer counts too."""
        if self._call:
            try:
                answered = self._call.recv(4096)
            except BlockingIOError:
                return
            self._hang_up()
            if answered:
                self._silent, self.came_up = 0, True
        elif not self.came_up or self._silent >= LOOKS_BETWEEN_CALLS:
            self._call = socket.socket(socket.AF_UNIX)
            self._call.setblocking(False)
            self._call.connect(str(self._home.socket(self._service)))
            self._call.send(_CALL)
            if not self._has_listened:
                self._has_listened, self._silent = True, 0

    def _hang_up(self) -> None:
        if self._call:
            self._call.close()
            self._call = None

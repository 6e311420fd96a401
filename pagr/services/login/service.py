"""Installing, starting and removing the login service, whichever manager this system has."""

import sys
from collections.abc import Iterable, Mapping
from pathlib import Path

from events.errors import PagrError
from pagr.services import locks, processes
from pagr.services.login.job import Manager, job_for
from pagr.services.login.kept_variables import KeptVariables
from pagr.services.login.launchd import Launchd
from pagr.services.login.systemd import Systemd
from pagr.state.home import Home
from pagr.system.files import replace_file


class LoginService:
    def __init__(self, home: Home, platform: str = sys.platform) -> None:
        self._home = home
        self._manager: Manager = Launchd(home) if platform == "darwin" else Systemd(home)
        self.path: Path = self._manager.path
        self.kept = KeptVariables(home)

    def is_installed(self) -> bool:
        return self.path.exists()

    def is_running(self) -> bool:
        is_stood_in_for = locks.background_holder(self._home, "supervisor")
        return locks.is_held(self._home, "supervisor") and not is_stood_in_for

    def is_available(self) -> bool:
        try:
            self._manager.check_available()
        except PagrError:
            return False
        return True

    def install(
        self, folder_variables: Iterable[str] = (), kept: Mapping[str, str] | None = None
    ) -> None:
        """Safe to repeat. A first try that fails leaves nothing behind."""
        wanted = self._manager.render(job_for(self._home, folder_variables))
        self._manager.check_available()
        self._home.create()
        self.kept.save(kept or {})
        before = self.path.read_bytes() if self.is_installed() else None
        if wanted != before:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            replace_file(self.path, wanted, 0o644)
        try:
            self._manager.enable(replaced=before not in (None, wanted))
        except PagrError:
            if before is None:
                self.uninstall()
            raise

    def refresh(self, folder_variables: Iterable[str] = ()) -> bool:
        """Follow an upgrade or a move. False if there was nothing to do.

        Otherwise the file stays, or its PATH would change with each shell that runs `pagr up`.
        """
        if not self.is_installed():
            return False
        job = job_for(self._home, folder_variables)
        moved = not self._manager.runs(job.command)
        if not (moved or locks.is_outdated(self._home, "supervisor")):
            return False
        if moved:
            replace_file(self.path, self._manager.render(job), 0o644)
        self._manager.check_available()
        processes.stop(self._home, "supervisor", abruptly=True)
        self._manager.enable(replaced=True)
        return True

    def pause(self) -> bool:
        """Whether it was running."""
        was_running = processes.stop(self._home, "supervisor")
        if self.is_installed():
            self._manager.stop()  # It may be about to start one that holds no lock yet.
        return was_running

    def resume(self) -> None:
        """After `pagr down`, which leaves it installed but stopped."""
        if self.is_installed() and not self.is_running():
            self._manager.start()

    def uninstall(self) -> bool:
        """False if it was not installed. The manager is then left alone."""
        if not self.is_installed():
            return False
        self._manager.disable()
        if self.is_running():
            processes.stop(self._home, "supervisor")
        self.path.unlink()
        self.kept.delete()
        self._manager.forget()
        return True

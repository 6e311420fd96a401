"""A launchd agent."""

import os
import plistlib
from pathlib import Path
from xml.parsers.expat import ExpatError

from events.errors import PagrError, Refused
from pagr.services.login.job import STOP_SECONDS, Job, must_run, name_suffix, run
from pagr.services.processes import wait_for
from pagr.state.home import Home


class Launchd:
    def __init__(self, home: Home) -> None:
        self._label = f"dev.pagr.daemon{name_suffix(home)}"
        self._domain = f"gui/{os.getuid()}"
        self._target = f"{self._domain}/{self._label}"
        self.path = Path.home() / "Library/LaunchAgents" / f"{self._label}.plist"

    def render(self, job: Job) -> bytes:
        """It names no file for standard error, since launchd would let that grow for ever."""
        return plistlib.dumps(
            {
                "Label": self._label,
                "ProgramArguments": job.command,
                "EnvironmentVariables": job.environment,
                "WorkingDirectory": "/",
                "RunAtLoad": True,
                "KeepAlive": {"SuccessfulExit": False},
                "ThrottleInterval": 5,
                "ExitTimeOut": STOP_SECONDS,
                "ProcessType": "Interactive",  # An agent waits on it, so it is not to be throttled.
            }
        )

    def runs(self, command: list[str]) -> bool:
        try:
            return bool(plistlib.loads(self.path.read_bytes())["ProgramArguments"] == command)
        except (ExpatError, ValueError, LookupError, TypeError) as error:
            raise PagrError(f"{self.path} cannot be read: {error}.", "Delete it.") from error

    def check_available(self) -> None:
        if failure := run("launchctl", "print", self._domain):
            hint = "Log in at this Mac's screen, then try again."
            raise Refused(f"launchd has no session for this user: {failure}.", hint)

    def enable(self, replaced: bool) -> None:
        if replaced:
            self.stop()
        must_run("launchctl", "enable", self._target)
        self.start()

    def start(self) -> None:
        if self._is_loaded():
            must_run("launchctl", "kickstart", self._target)
        else:
            must_run("launchctl", "bootstrap", self._domain, str(self.path))

    def stop(self) -> None:
        run("launchctl", "bootout", self._target)  # It can return before the job has gone.
        wait_for(lambda: not self._is_loaded(), STOP_SECONDS, step=0.2)

    def disable(self) -> None:
        self.stop()  # At login, launchd goes by the files that it finds.

    def forget(self) -> None:
        """launchd keeps nothing of a job that has been booted out."""

    def _is_loaded(self) -> bool:
        return run("launchctl", "print", self._target) is None

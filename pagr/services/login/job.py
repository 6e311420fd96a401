"""What a service manager is asked to run, and how it is asked."""

import hashlib
import os
import subprocess
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple, Protocol

from events.errors import PagrError, Refused
from events.text import one_line
from pagr.services.own_command import own_command
from pagr.state.home import Home, user_home

STOP_SECONDS = 45


class Job(NamedTuple):
    command: list[str]
    environment: dict[str, str]


class Manager(Protocol):
    path: Path

    def render(self, job: Job) -> bytes: ...

    def runs(self, command: list[str]) -> bool:
        """Whether the installed file names this command."""

    def check_available(self) -> None: ...

    def enable(self, replaced: bool) -> None:
        """Start the job now and at each login. `replaced` says that its file has changed."""

    def start(self) -> None: ...

    def stop(self) -> None:
        """Until `start`, or the next login."""

    def disable(self) -> None: ...

    def forget(self) -> None:
        """The job's file is gone."""


def job_for(home: Home, folder_variables: Iterable[str] = ()) -> Job:
    """Others can read the job's file, so it holds only folders. `KeptVariables` has the rest."""
    folders = filter(os.path.isabs, os.get_exec_path())
    environment = {"PATH": os.pathsep.join(folders) or os.defpath, "PAGR_HOME": str(home.root)}
    for name in folder_variables:
        if folder := os.environ.get(name):
            environment[name] = os.path.abspath(os.path.expanduser(folder))
    job = Job(own_command("daemon", "supervise"), environment)
    for text in (*job.command, *environment.values()):
        if any(char < " " or char == "\x7f" or "\ud800" <= char <= "\udfff" for char in text):
            hint = "Use paths that are UTF-8 and hold no control character."
            raise Refused(f"A service file cannot hold {one_line(text, 200)}.", hint)
    return job


def name_suffix(home: Home) -> str:
    """Each PAGR_HOME has a job of its own."""
    if str(home.root) == os.path.realpath(os.path.join(user_home(), ".pagr")):
        return ""
    return "-" + hashlib.sha256(os.fsencode(home.root)).hexdigest()[:8]


def run(*command: str) -> str | None:
    """What went wrong, or None."""
    try:
        ended = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, timeout=STOP_SECONDS + 15
        )
    except FileNotFoundError:
        return f"`{command[0]}` is not on the PATH"
    except subprocess.TimeoutExpired:
        return f"`{command[0]}` did not answer"
    said = one_line(" ".join(ended.stderr.decode(errors="replace").split()), 300).rstrip(".")
    return (said or f"exit code {ended.returncode}") if ended.returncode else None


def must_run(*command: str) -> None:
    if failure := run(*command):
        hint = "Mend that and try again. `pagr up` works without a service."
        raise PagrError(f"`{' '.join(command)}` failed: {failure}.", hint)

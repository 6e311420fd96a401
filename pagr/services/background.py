"""The supervisor that `pagr up` leaves running where no service manager runs one.

Callers hold the `up` lock, so that it is never ended halfway through starting a service.
"""

import os
import signal
import subprocess
from contextlib import suppress

from events.errors import PagrError
from pagr.services import locks, processes
from pagr.state.home import Home

_PATIENCE_SECONDS = 20


def start_supervisor(home: Home) -> None:
    """Unless one is running."""
    if locks.is_held(home, "supervisor"):
        return
    child = processes.launch(home, ["supervise", "--background"], subprocess.DEVNULL)
    processes.wait_for(
        lambda: locks.is_held(home, "supervisor") or child.poll() is not None, _PATIENCE_SECONDS
    )
    if not locks.is_held(home, "supervisor"):
        child.kill()
        raise PagrError("The supervisor did not start.", "`pagr daemon supervise` shows why.")


def end_supervisor(home: Home) -> bool:
    """Whether there was one. The services run on."""
    pid = locks.background_holder(home, "supervisor")
    if pid is None:
        return False
    with suppress(ProcessLookupError):
        os.killpg(pid, signal.SIGKILL)
    processes.wait_for(lambda: pid not in locks.named(home, "supervisor"), _PATIENCE_SECONDS)
    return True

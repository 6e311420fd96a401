"""Stopping the bridge and the gateway, so that nothing that was waiting can be allowed later."""

import os
import subprocess
from contextlib import ExitStack, suppress
from typing import NamedTuple

from events.errors import PagrError
from pagr.audit.chain import segments
from pagr.audit.latest import latest_book
from pagr.services import locks, processes
from pagr.state.home import Home
from pagr.system.files import locked, sync_folder

_CLOSING_SECONDS = 20  # With both services' own time, less than a supervisor is given to stop.


class Stopped(NamedTuple):
    was_running: bool
    found_waiting: bool = False  # A bridge had left requests open, or may have.
    trouble: PagrError | None = None  # Why their denial is not on record.
    can_be_allowed: bool = False  # Nor could the next bridge be told to deny them.


def holding_up_lock(home: Home) -> ExitStack:
    """If it can be had: neither a full disk nor a deleted folder may prevent a stop."""
    stack = ExitStack()
    with suppress(OSError):
        stack.enter_context(locked(home.lock("up")))
    return stack


def stop_pair(home: Home) -> Stopped:
    with holding_up_lock(home):
        # The bridge goes first, so that the gateway hears how its requests ended.
        stopped = _stop_bridge(home)
        return stopped._replace(was_running=processes.stop(home, "gateway") or stopped.was_running)


def _stop_bridge(home: Home) -> Stopped:
    if locks.is_held(home, "bridge"):
        _leave_word(home)  # First, in case this process is killed halfway.
    was_running = processes.stop(home, "bridge")
    if not _may_be_waiting(home):
        with suppress(OSError):
            home.stopped.unlink()
        return Stopped(was_running)
    is_told = _leave_word(home)
    trouble = _run_closing_bridge(home)
    return Stopped(was_running, True, trouble, can_be_allowed=bool(trouble) and not is_told)


def _leave_word(home: Home) -> bool:
    """For the next bridge. The file is empty, so even a full disk can usually take it."""
    with suppress(OSError):
        home.stopped.touch(0o600)
        sync_folder(home.root)
    return os.path.exists(home.stopped)


def _may_be_waiting(home: Home) -> bool:
    try:
        if not segments(home.event_log):
            return home.socket("bridge").exists()  # Only a bridge that was killed leaves it.
        return bool(latest_book(home.event_log).open)
    except (PagrError, OSError):
        return True


def _run_closing_bridge(home: Home) -> PagrError | None:
    """It speaks through a pipe, which needs no disk and keeps the last bridge's last words."""
    hint = "`pagr doctor` may say why."
    with processes.launch(home, ["close"], subprocess.PIPE) as bridge:
        try:
            said = bridge.communicate(timeout=_CLOSING_SECONDS)[0]
        except subprocess.TimeoutExpired:
            bridge.kill()
            return PagrError("The bridge took too long.", hint)
    if bridge.returncode == 0:
        return None
    return processes.error_in(said) or PagrError("The bridge did not start.", hint)

"""The process between the bridge and an agent. It ends the agent and all that the agent started.

It does so when the agent exits, or when its lifeline closes, as it does even if the bridge is
killed. Run as a script, with the standard library only. Arguments: LIFELINE_FD ROOT PROGRAM...
"""

import os
import select
import signal
import subprocess
import sys
import time
from contextlib import suppress
from typing import NamedTuple

WRONG_FOLDER = 125
CANNOT_START = 126

_PS = "/bin/ps"
_GRACE_SECONDS = 0.5
_SWEEP_SECONDS = 5
_LOOK_SECONDS = 0.5  # Only where orphans cannot be adopted.
_SET_DEATH_SIGNAL, _SET_SUBREAPER = 1, 36  # From Linux's <linux/prctl.h>.


class Process(NamedTuple):
    pid: int
    parent: int
    group: int
    born: str  # Tells it from a later process with the same id.


def table_from_proc() -> list[Process]:
    found = []
    for name in filter(str.isdecimal, os.listdir("/proc")):
        with suppress(OSError, IndexError), open(f"/proc/{name}/stat", "rb") as file:
            fields = file.read().rpartition(b")")[2].split()
            if fields[0] != b"Z":
                found.append(Process(int(name), int(fields[1]), int(fields[2]), str(fields[19])))
    return found


def table_from_ps() -> list[Process]:
    command = [_PS, "-A", "-o", "pid=", "-o", "ppid=", "-o", "pgid=", "-o", "stat="]
    with subprocess.Popen(
        [*command, "-o", "lstart="], stdout=subprocess.PIPE, env={"LC_ALL": "C"}, text=True
    ) as ps:
        rows = [line.split(None, 4) for line in ps.communicate()[0].splitlines()]
    if ps.returncode or not rows:  # It is no sign that the processes have gone.
        raise OSError("ps failed")
    return [
        Process(int(pid), int(parent), int(group), born)
        for pid, parent, group, state, born in (row for row in rows if len(row) == 5)
        if int(pid) != ps.pid and not state.startswith("Z")
    ]


class Family:
    """Linux hands every orphan to this process. Elsewhere each is remembered as it is seen."""

    def __init__(self, adopts: bool) -> None:
        self._table = table_from_proc if adopts else table_from_ps
        self._seen: set[tuple[int, str]] = set()
        self._groups: set[int] = set()  # A group outlives its leader, and keeps its id.

    def living(self) -> set[int] | None:
        """None if that cannot be told now."""
        try:
            table = [process for process in self._table() if process.pid != os.getpid()]
        except OSError:  # As when no process can be forked. The next look may do better.
            return None
        known = (p for p in table if (p.pid, p.born) in self._seen or p.group in self._groups)
        members = {os.getpid(), *(p.pid for p in known)}
        while new := {p.pid for p in table if p.parent in members or p.group in members} - members:
            members |= new
        self._seen = {(p.pid, p.born) for p in table if p.pid in members}
        self._groups = {p.group for p in table if p.pid in members} & (members | self._groups)
        return members - {os.getpid()}

    def end(self) -> None:
        _signal(self.living(), signal.SIGTERM)  # So that git, for one, can remove its lock.
        began = time.monotonic()
        while (living := self.living()) != set() and time.monotonic() < began + _SWEEP_SECONDS:
            if time.monotonic() > began + _GRACE_SECONDS:
                _signal(living, signal.SIGKILL)
            time.sleep(0.02)


def _signal(pids: set[int] | None, number: int) -> None:
    for pid in pids or ():
        with suppress(OSError):
            os.kill(pid, number)


def _prctl(option: int, value: int) -> bool:
    if sys.platform != "linux":
        return False
    try:
        import ctypes

        return bool(ctypes.CDLL(None).prctl(option, *map(ctypes.c_ulong, (value, 0, 0, 0))) == 0)
    except (ImportError, OSError, AttributeError):
        return False


def _reap(agent_pid: int) -> int | None:
    """Collects every child that has ended. Returns the agent's exit code, if it is one of them."""
    code = None
    with suppress(ChildProcessError):
        while (ended := os.waitpid(-1, os.WNOHANG))[0]:
            if ended[0] == agent_pid:
                code = os.waitstatus_to_exitcode(ended[1])
    return code


def keep(lifeline: int, root: str, command: list[str], adopts: bool) -> int:
    # The registry checked the path a moment ago. This checks the folder that was really entered.
    if os.path.realpath(root) != root or not os.path.samefile(".", root):
        return WRONG_FOLDER
    os.umask(0o077 & ~os.stat(".").st_mode | 0o022)  # The bridge's own would hide new files.
    woken, wake = os.pipe()
    os.set_blocking(wake, False)
    signal.set_wakeup_fd(wake, warn_on_full_buffer=False)
    for number in (signal.SIGCHLD, signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda *_: None)
    try:
        agent = subprocess.Popen(
            command, preexec_fn=lambda: _prctl(_SET_DEATH_SIGNAL, signal.SIGKILL)
        )
    except OSError:
        return CANNOT_START
    family, watched = Family(adopts), select.poll()
    for fd in (lifeline, woken):
        watched.register(fd, select.POLLIN)
    try:
        while (code := _reap(agent.pid)) is None:
            ready = dict(watched.poll(None if adopts else _LOOK_SECONDS * 1000))
            signals = set(os.read(woken, 4096)) if woken in ready else set()
            if lifeline in ready or signals - {signal.SIGCHLD}:
                return 128 + signal.SIGTERM
            if not (adopts or ready):
                family.living()
        return code if code >= 0 else 128 - code
    finally:
        family.end()
        agent.kill()  # In case no look succeeded. It does nothing to one that has been collected.
        _reap(agent.pid)


if __name__ == "__main__":
    os._exit(keep(int(sys.argv[1]), sys.argv[2], sys.argv[3:], _prctl(_SET_SUBREAPER, 1)))

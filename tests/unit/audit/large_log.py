"""A long log, and what reading it costs.

Run as `python -m tests.unit.audit.large_log EVENTS`, on Linux. It needs 1 KB of disk an event.
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from actors.ledger.journal import SEGMENT_BYTES
from events.messages import ProjectsSeen
from tools.golden_log import API, LogWriter
from tools.scratch import PAGR, Scratch

COMMANDS = ["pnpm add zod", "git push origin main", "curl https://example.com", "npm publish"]


def write_large_log(folder, events, stuck=False):
    """With `stuck`, the first approval never closes, so that all the others wait behind it."""
    log = LogWriter(folder)
    log.tell(ProjectsSeen((API,)))
    ids = [log.ask("pnpm add left-pad").approval_id] if stuck else []
    opening = 0
    while log.head.seq < events:
        request = log.ask(COMMANDS[len(ids) % len(COMMANDS)])
        log.wait(len(ids) % 40)
        log.answer(request, "allow")
        log.deliver(request)
        ids.append(request.approval_id)
        if log.segment.stat().st_size - opening > SEGMENT_BYTES:
            log.roll()
            opening = log.segment.stat().st_size
    return ids


def measure(scratch, *args):
    """Seconds of processor time, and peak megabytes."""
    with subprocess.Popen([PAGR, *args], env=scratch.env, stdout=subprocess.DEVNULL) as run:
        peak = 0
        # Not `ru_maxrss`, which would count the memory that this process had when it forked.
        while not (ended := os.wait4(run.pid, os.WNOHANG))[0]:
            status = Path(f"/proc/{run.pid}/status").read_text().partition("VmHWM:")[2]
            peak = int(status.split()[0]) if status else peak
            time.sleep(0.05)
    assert ended[1] == 0, f"pagr {args} failed"
    return ended[2].ru_utime + ended[2].ru_stime, peak / 1024


def main(events):
    for stuck in (False, True):
        with tempfile.TemporaryDirectory() as home:
            scratch = Scratch(Path(home))
            write_large_log(scratch.state / "log", events, stuck)
            usual = ["log verify", "replay --json", "replay --summary --reclassify"]
            for command in ["replay --json"] if stuck else usual:
                seconds, megabytes = measure(scratch, *command.split())
                note = ", behind one open approval" if stuck else ""
                print(f"{command}{note}: {seconds:.1f} s, {megabytes:.0f} MB", flush=True)


if __name__ == "__main__":
    main(int(sys.argv[1]))

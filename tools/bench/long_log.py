"""What a long log costs: the bridge's start, and reading all of it."""

import shutil
import statistics
import subprocess
import time

from pagr.services import control
from pagr.services.processes import wait_for
from pagr.state.home import Home
from tools.bench.large_log import write_large_log
from tools.bench.measure import Bench, megabytes, report
from tools.drivers.scratch import PAGR, Scratch

_SIZES = (100_000, 1_000_000)
_STARTS = 9
_READERS = ("log verify", "replay --json", "replay --summary --reclassify")


def run(bench: Bench) -> None:
    empty, long = bench.scratch, Scratch(bench.scratch.home / "long")
    for events in _SIZES:
        for stuck in (True, False):
            shutil.rmtree(long.state, ignore_errors=True)
            write_large_log(long.state / "log", events, stuck)
            for command in ["replay --json"] if stuck else _READERS:
                seconds, peak = _read(long, command)
                note = ", one open" if stuck else ""
                report(f"{events:,}: {command}{note}", f"{seconds:.1f} s, {peak:.0f} MB")
    starts = [(*_start(empty), *_start(long)) for _ in range(_STARTS)]
    fresh_s, fresh_mb, long_s, long_mb = map(statistics.median, zip(*starts, strict=True))
    report("bridge start, empty log", f"{fresh_s * 1000:.0f} ms, {fresh_mb:.0f} MB")
    ratios = f"{long_s / fresh_s:.2f}× and {long_mb / fresh_mb:.2f}×"
    report(
        f"bridge start, {_SIZES[-1]:,} events",
        f"{long_s * 1000:.0f} ms, {long_mb:.0f} MB: {ratios}",
    )


def _read(scratch: Scratch, command: str) -> tuple[float, float]:
    started, peak = time.perf_counter(), 0.0
    with subprocess.Popen(
        [PAGR, *command.split()], env=scratch.env, stdout=subprocess.DEVNULL
    ) as run:
        # Not `ru_maxrss`, which would count the memory that this process had when it forked.
        while run.poll() is None:
            peak = max(peak, megabytes(run.pid, "VmHWM"))
            time.sleep(0.02)
    if run.returncode:
        raise RuntimeError(f"pagr {command} failed")
    return time.perf_counter() - started, peak


def _start(scratch: Scratch) -> tuple[float, float]:
    home, started = Home(scratch.state), time.perf_counter()
    with subprocess.Popen([PAGR, "daemon", "run", "--quiet"], env=scratch.env) as bridge:
        try:
            if not wait_for(lambda: control.call_if_running(home, "bridge", "status"), 60, 0.005):
                raise RuntimeError("the bridge did not start")
            return time.perf_counter() - started, megabytes(bridge.pid, "VmHWM")
        finally:
            bridge.terminate()

"""What a long log costs: reading all of it, reading its last day, and the bridge's start."""

import os
import shutil
import statistics
import subprocess
import time
from pathlib import Path
from typing import NamedTuple

from events.moments import from_iso, to_iso
from events.records import open_record
from pagr.audit.chain import segments
from pagr.audit.marker import Pruned, write_marker
from pagr.audit.skipping import last_skippable
from pagr.services import control
from pagr.services.processes import wait_for
from pagr.state.home import Home
from tools.bench.large_log import write_large_log
from tools.bench.measure import Bench, megabytes, report
from tools.drivers.scratch import PAGR, Scratch

_STARTS = 5
_DAY_TURNS = 3
_DAY_MS = 86_400_000
_DAY_READERS = ("replay --json", "history --json", "stats --json")


class _Cost(NamedTuple):
    seconds: float  # Of the processor, which other work on the machine disturbs least.
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def run(bench: Bench, events: int = 1_000_000) -> None:
    empty = bench.scratch
    tenth, long, day = (Scratch(empty.home / name) for name in ("tenth", "long", "day"))
    write_large_log(tenth.state / "log", events // 10, stuck=True)
    report(f"{events // 10:,}: replay --json, one open", str(_read(tenth, "replay --json")))
    shutil.rmtree(tenth.state)
    write_large_log(tenth.state / "log", events // 10)
    _read_whole(tenth, events // 10, "replay --json", "replay --summary --reclassify")
    write_large_log(long.state / "log", events)
    _read_whole(long, events, "replay --json")
    _read_last_day(long, day)
    starts = [(*_start(empty), *_start(long)) for _ in range(_STARTS)]
    fresh_s, fresh_mb, long_s, long_mb = map(statistics.median, zip(*starts, strict=True))
    report("bridge start, empty log", f"{fresh_s * 1000:.0f} ms, {fresh_mb:.0f} MB")
    ratios = f"{long_s / fresh_s:.2f}× and {long_mb / fresh_mb:.2f}×"
    report(
        f"bridge start, {events:,} events", f"{long_s * 1000:.0f} ms, {long_mb:.0f} MB: {ratios}"
    )


def _read_whole(scratch: Scratch, events: int, *commands: str) -> None:
    verify = _read(scratch, "log verify")
    report(f"{events:,}: log verify", str(verify))
    for command in commands:
        cost = _read(scratch, command)
        report(f"{events:,}: {command}", f"{cost}: {cost.seconds / verify.seconds:.2f}× verify")


def _read_last_day(long: Scratch, day: Scratch) -> None:
    """Beside the same log, pruned down to the segments that hold that day."""
    folder = long.state / "log"
    last = open_record(segments(folder)[-1].read_bytes().splitlines(True)[-1])
    since_ms = from_iso(last.at) - _DAY_MS
    _link_from(folder, since_ms, day.state / "log")
    for reader in _DAY_READERS:
        command = f"{reader} --since {to_iso(since_ms)}"
        turns = [(_read(long, command), _read(day, command)) for _ in range(_DAY_TURNS)]
        ours, short = map(min, zip(*turns, strict=True))
        report(f"last day: {reader}", f"{ours}: {ours.seconds / short.seconds:.2f}× a day's log")


def _link_from(folder: Path, since_ms: int, copy: Path) -> None:
    before = last_skippable(folder, since_ms)
    if before is None:
        raise RuntimeError("the log is hardly longer than its last day")
    copy.mkdir(parents=True)
    write_marker(copy, Pruned(before, to_iso(since_ms)))
    for segment in segments(folder):
        if int(segment.stem) > before.seq:
            os.link(segment, copy / segment.name)


def _read(scratch: Scratch, command: str) -> _Cost:
    began, peak, quiet = os.times(), 0.0, subprocess.DEVNULL
    with subprocess.Popen(
        [PAGR, *command.split()], env=scratch.env, stdout=quiet, stderr=quiet
    ) as run:
        # Not `ru_maxrss`, which would count the memory that this process had when it forked.
        while run.poll() is None:
            peak = max(peak, megabytes(run.pid, "VmHWM"))
            time.sleep(0.02)
    if run.returncode:
        raise RuntimeError(f"pagr {command} failed")
    ended = os.times()
    user = ended.children_user - began.children_user
    return _Cost(user + ended.children_system - began.children_system, peak)


def _start(scratch: Scratch) -> tuple[float, float]:
    home, started = Home(scratch.state), time.perf_counter()
    with subprocess.Popen([PAGR, "daemon", "run", "--quiet"], env=scratch.env) as bridge:
        try:
            if not wait_for(lambda: control.call_if_running(home, "bridge", "status"), 60, 0.005):
                raise RuntimeError("the bridge did not start")
            return time.perf_counter() - started, megabytes(bridge.pid, "VmHWM")
        finally:
            bridge.terminate()

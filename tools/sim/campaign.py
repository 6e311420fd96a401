"""Running many seeds on several processes. However it ends, the seeds done are one range."""

import math
import shlex
import signal
import sys
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from multiprocessing import Pool

from tools.sim.checks import Violation
from tools.sim.scenario import simulate
from tools.sim.tally import tally

_BLOCK = 20
_BLOCKS_PER_WORKER = 250  # A worker grows by about 12 KB a seed.
_MOST_FAILURES_SHOWN = 20
_PROGRESS_SECONDS = 30


@dataclass
class _Totals:
    seeds: int = 0
    cpu_seconds: float = 0
    faults: Counter[str] = field(default_factory=Counter)
    events: Counter[str] = field(default_factory=Counter)
    failures: list[tuple[int, Violation]] = field(default_factory=list)

    def __add__(self, other: "_Totals") -> "_Totals":
        return _Totals(*(ours + vars(other)[name] for name, ours in vars(self).items()))


def run_many(seeds: range, jobs: int, only: tuple[str, ...], minutes: float = math.inf) -> bool:
    """Whether any seed failed. Ctrl-C and SIGTERM end it early, with its totals."""
    focus = "".join(f" --only {shlex.quote(fault)}" for fault in only)
    blocks = (seeds[at : at + _BLOCK] for at in range(0, len(seeds), _BLOCK))
    totals, started, shown = _Totals(), time.monotonic(), 0.0
    workers = Pool(jobs, _leave_signals_to_parent, maxtasksperchild=_BLOCKS_PER_WORKER)
    with workers as pool, suppress(KeyboardInterrupt):
        for sign in (signal.SIGINT, signal.SIGTERM):  # A background job starts deaf to the first.
            signal.signal(sign, signal.default_int_handler)
        for block in pool.imap(partial(_run_block, only), blocks):
            room = max(_MOST_FAILURES_SHOWN - len(totals.failures), 0)
            for seed, violation in block.failures[:room]:
                again = f"just sim --seed {seed}{focus}"
                print(f"seed {seed}: {': '.join(violation)}  ({again})", flush=True)
            totals, seconds = totals + block, time.monotonic() - started
            if seconds >= minutes * 60:
                break
            if seconds >= shown + _PROGRESS_SECONDS:
                shown = seconds
                print(_progress(totals, len(seeds), seconds), file=sys.stderr, flush=True)
    _report(totals, seeds[: totals.seeds], time.monotonic() - started)
    return bool(totals.failures)


def _leave_signals_to_parent() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # A later worker inherits the parent's.


def _run_block(only: tuple[str, ...], seeds: range) -> _Totals:
    totals, began = _Totals(len(seeds)), time.process_time()
    for seed in seeds:
        result = simulate(seed, only=only)
        totals.faults.update(result.faults)
        totals.events.update(tally(result.trace, result.log))
        totals.failures += [(seed, violation) for violation in result.violations[:1]]
    totals.cpu_seconds = time.process_time() - began
    return totals


def _progress(totals: _Totals, wanted: int, seconds: float) -> str:
    minutes_left = (wanted - totals.seeds) * seconds / totals.seeds / 60
    return (
        f"{totals.seeds:,} of {wanted:,} seeds, {len(totals.failures)} with a violation,"
        f" {minutes_left:.0f} min left"
    )


def _report(totals: _Totals, done: range, seconds: float) -> None:
    if not done:
        print("No seed was finished.")
        return
    for counts in (totals.faults, totals.events):
        print("".join(f"{number:>10,}  {name}\n" for name, number in sorted(counts.items())))
    print(
        f"Each seed: {totals.events['requests'] / len(done):.1f} requests,"
        f" {totals.faults.total() / len(done):.1f} faults,"
        f" {totals.cpu_seconds * 1000 / len(done):.1f} ms of CPU"
    )
    print(
        f"{len(done):,} seeds, {done[0]} to {done[-1]}:"
        f" {len(totals.failures)} with a violation, {seconds:.0f} s"
    )

"""Run a range of seeds, or tell the story of one."""

import os
import sys
import time
import traceback
from collections import Counter
from multiprocessing import Pool
from pathlib import Path
from typing import Annotated

import typer

from tools.sim.checks import Violation
from tools.sim.scenario import simulate

_MOST_FAILURES_SHOWN = 20


def main(
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to run.")] = 500,
    first: Annotated[int, typer.Option(help="The first of them.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="Processes.")] = os.cpu_count() or 1,
    seed: Annotated[int | None, typer.Option(help="Run this seed alone, in detail.")] = None,
    log_to: Annotated[Path | None, typer.Option(help="With --seed: write its log here.")] = None,
) -> None:
    """Simulate the bridge and the gateway under faults. Exits 1 on any violation."""
    if log_to and (seed is None or any(log_to.glob("*"))):
        raise typer.BadParameter("--log-to needs --seed, and a new or empty folder")
    failed = _run_many(range(first, first + seeds), jobs) if seed is None else _tell(seed, log_to)
    sys.exit(1 if failed else 0)


def _summarise(seed: int) -> tuple[int, Counter[str], list[Violation]]:
    trace, counts, violations = simulate(seed)
    counts["(requests)"] = len(trace.calls)
    counts.update(f"(told {out.decision or 'nothing'})" for c in trace.calls for out in c.outputs)
    return seed, counts, violations


def _run_many(seeds: range, jobs: int) -> bool:
    started, totals, failures = time.monotonic(), Counter[str](), 0
    with Pool(jobs) as pool:
        for seed, counts, violations in pool.imap(_summarise, seeds, chunksize=20):
            totals += counts
            failures += bool(violations)
            if violations and failures <= _MOST_FAILURES_SHOWN:
                print(f"seed {seed}: {': '.join(violations[0])}  (just sim --seed {seed})")
    for name, number in sorted(totals.items()):
        print(f"{number:>10,}  {name}")
    print(f"{len(seeds):,} seeds, {failures} with a violation, {time.monotonic() - started:.0f} s")
    return failures > 0


def _tell(seed: int, log_to: Path | None) -> bool:
    trace, faults, violations = simulate(seed)
    print("faults:", dict(faults))
    for call in trace.calls:
        print(f"call {call.number} at {call.asked.seconds:.3f} s: {call.command} [{call.nonce}]")
        story = [(intent.at, f"someone meant {intent.decision}") for intent in call.intents]
        story += [(out.at, f"told {out.decision} {out.message}") for out in call.outputs]
        story += [(call.terminal_seen[1], "terminal's yes seen")] if call.terminal_seen else []
        story += [(call.ended, f"hook ended: {call.ending}")] if call.ended else []
        for at, what in sorted(story):
            print(f"  {at.seconds:9.3f}  {what}")
    if log_to:
        log_to.mkdir(parents=True, exist_ok=True)
        for name, data in trace.log.items():
            (log_to / name).write_bytes(data)
    for error in trace.crashes:
        traceback.print_exception(error)
    print("\n".join(f"seed {seed}: {': '.join(v)}" for v in violations) or "no violation")
    return bool(violations)


if __name__ == "__main__":
    typer.run(main)

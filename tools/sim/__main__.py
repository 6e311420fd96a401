"""Run a range of seeds, or tell the story of one."""

import os
import shlex
import sys
import time
import traceback
from collections import Counter
from functools import partial
from multiprocessing import Pool
from pathlib import Path
from typing import Annotated

import typer

from tools.sim.chance import FAULT_NAMES
from tools.sim.checks import Violation
from tools.sim.scenario import simulate
from tools.sim.stored_log import ENDINGS, StoredLog

_MOST_FAILURES_SHOWN = 20


def main(
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to run.")] = 500,
    first: Annotated[int, typer.Option(help="The first of them.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="Processes.")] = os.cpu_count() or 1,
    seed: Annotated[int | None, typer.Option(help="Run this seed alone, in detail.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="Just this fault, and often.")] = None,
    log_to: Annotated[Path | None, typer.Option(help="With --seed: write its log here.")] = None,
) -> None:
    """Simulate the bridge and the gateway under faults. Exits 1 on any violation."""
    if log_to and (seed is None or any(log_to.glob("*"))):
        raise typer.BadParameter("--log-to needs --seed, and a new or empty folder")
    faults = tuple(only or ())
    if unknown := set(faults) - (set(FAULT_NAMES) - {"burst"}):
        raise typer.BadParameter(f"--only takes no {min(unknown)!r}; see tools/sim/chance.py")
    if seed is None:
        failed = _run_many(range(first, first + seeds), jobs, faults)
    else:
        failed = _tell(seed, log_to, faults)
    sys.exit(1 if failed else 0)


def _summarise(only: tuple[str, ...], seed: int) -> tuple[int, Counter[str], list[Violation]]:
    trace, counts, violations = simulate(seed, only=only)
    counts["(requests)"] = len(trace.calls)
    counts.update(f"(told {out.decision or 'nothing'})" for c in trace.calls for out in c.outputs)
    log = StoredLog(trace)
    for call in (one for one in trace.calls if not one.impostor):
        counts[f"({call.kind}s)"] += 1
        for entry in log.about(call.nonce, *ENDINGS):
            route = " in the chat" if "channel" in entry.event else ""
            counts[f"({call.kind}s {entry.kind}{route})"] += 1
    counts.update(f"(replies to {r.call.kind if r.call else 'nothing'})" for r in trace.replies)
    endings = (entry.event for entry in log.entries if entry.kind == "decided")
    for event in endings:
        if event["by"] == "rule" or "option" in event:
            counts[f"({event.get('option') or 'by a rule'}: {event['decision']})"] += 1
    return seed, counts, violations


def _run_many(seeds: range, jobs: int, only: tuple[str, ...]) -> bool:
    focus = "".join(f" --only {shlex.quote(fault)}" for fault in only)
    started, totals, failures = time.monotonic(), Counter[str](), 0
    with Pool(jobs) as pool:
        for seed, counts, violations in pool.imap(partial(_summarise, only), seeds, chunksize=20):
            totals += counts
            failures += bool(violations)
            if violations and failures <= _MOST_FAILURES_SHOWN:
                print(f"seed {seed}: {': '.join(violations[0])}  (just sim --seed {seed}{focus})")
    for name, number in sorted(totals.items()):
        print(f"{number:>10,}  {name}")
    print(f"{len(seeds):,} seeds, {failures} with a violation, {time.monotonic() - started:.0f} s")
    return failures > 0


def _tell(seed: int, log_to: Path | None, only: tuple[str, ...]) -> bool:
    trace, faults, violations = simulate(seed, only=only)
    print("faults:", dict(faults))
    for at, rules, readable, _ in trace.rule_files:
        print(
            f"rules at {at.seconds:.3f} s:",
            sorted(map(tuple, rules), key=str) if readable else "broken",
        )
    for call in trace.calls:
        asked = call.command or f"{call.kind} {[one.labels for one in call.questions]}"
        print(f"call {call.number} at {call.asked.seconds:.3f} s: {asked} [{call.nonce}]")
        story = [
            (intent.at, f"someone meant {intent.option or intent.decision}")
            for intent in call.intents
        ]
        story += [(p.at, f"someone chose {sorted(p.answer)} for {p.part}") for p in call.picks]
        story += [(r.at, f"texted {r.text!r}") for r in trace.replies if r.call is call]
        story += [(o.at, f"told {o.decision} {o.answers or o.message}") for o in call.outputs]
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

"""Run a range of seeds, or tell the story of one."""

import math
import os
import sys
import traceback
from pathlib import Path
from typing import Annotated

import typer

from tools.sim.campaign import run_many
from tools.sim.chance import FOCUSES
from tools.sim.scenario import simulate


def main(
    seeds: Annotated[int, typer.Option(min=1, help="How many seeds to run.")] = 500,
    first: Annotated[int, typer.Option(help="The first of them.")] = 0,
    jobs: Annotated[int, typer.Option(min=1, help="Processes.")] = os.cpu_count() or 1,
    minutes: Annotated[float, typer.Option(min=0, help="Stop after this long.")] = math.inf,
    seed: Annotated[int | None, typer.Option(help="Run this seed alone, in detail.")] = None,
    only: Annotated[list[str] | None, typer.Option(help="Just this area or fault.")] = None,
    log_to: Annotated[Path | None, typer.Option(help="With --seed: write its log here.")] = None,
    plain: Annotated[bool, typer.Option(help="With --seed: on trio, with no shortcut.")] = False,
) -> None:
    """Simulate the bridge and the gateway under faults. Exits 1 on any violation."""
    if log_to and (seed is None or any(log_to.glob("*"))):
        raise typer.BadParameter("--log-to needs --seed, and a new or empty folder")
    if plain and seed is None:
        raise typer.BadParameter("--plain needs --seed")
    faults = tuple(only or ())
    if unknown := set(faults) - set(FOCUSES):
        raise typer.BadParameter(f"--only takes no {min(unknown)!r}; see tools/sim/chance.py")
    if seed is None:
        failed = run_many(range(first, first + seeds), jobs, faults, minutes)
    else:
        failed = _tell(seed, log_to, faults, plain)
    sys.exit(1 if failed else 0)


def _tell(seed: int, log_to: Path | None, only: tuple[str, ...], plain: bool) -> bool:
    trace, _, faults, violations = simulate(seed, only=only, plain=plain)
    print("areas:", sorted(trace.areas))
    print("faults:", dict(faults))
    for at, rules, readable, _ in trace.rule_files:
        print(
            f"rules at {at.seconds:.3f} s:",
            sorted(map(tuple, rules), key=str) if readable else "broken",
        )
    for call in trace.calls:
        asked = call.command or f"{call.kind} {[one.labels for one in call.questions]}"
        print(f"call {call.number} at {call.asked.seconds:.3f} s: {asked} [{call.nonce}]")
        print(f"  in {call.project}, by {call.route}")
        story = [
            (intent.at, f"someone meant {intent.option or intent.decision}")
            for intent in call.intents
        ]
        story += [(p.at, f"someone chose {sorted(p.answer)} for {p.part}") for p in call.picks]
        story += [(r.at, f"texted {r.text!r}") for r in trace.replies if r.call is call]
        story += [(o.at, f"told {o.decision} {o.answers or o.message}") for o in call.outputs]
        story += [(call.terminal_seen[1], "terminal's answer seen")] if call.terminal_seen else []
        story += [(call.ended, f"ended: {call.ending}")] if call.ended else []
        for at, what in sorted(story):
            print(f"  {at.seconds:9.3f}  {what}")
    for order in trace.orders:
        print(f"order at {order.at.seconds:.3f} s: {order.verb} {order.project} {order.task}")
    for turn in trace.turns:
        until = f"{turn.ended.seconds:.3f} s" if turn.ended else "the end"
        tasks = [one.task for one in turn.heard]
        print(f"turn from {turn.began.seconds:.3f} s to {until} in {turn.project}: {tasks}")
    if trace.revoked:
        told = [f"{at.seconds:.3f} s" for at in trace.told_revoked.values()]
        print(f"revoked at {trace.revoked.seconds:.3f} s, and the bridge was told at {told}")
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

"""`python -m tools.kill_rounds --rounds N --seed S`. Exits 1 on any violation."""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from tools.drivers.scratch import Scratch
from tools.kill_rounds.judge import tally, violations
from tools.kill_rounds.plan import Round, plan_round
from tools.kill_rounds.rounds import play

_ROUNDS_BETWEEN_NOTES = 25


def main() -> int:
    parser = argparse.ArgumentParser(description="Kill a real Pagr under load, again and again.")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1, help="fixes the load and each kill's moment")
    parser.add_argument("--jobs", type=int, default=1, help="installations that share the rounds")
    options = parser.parse_args()
    if not 1 <= options.jobs <= options.rounds:
        parser.error("--jobs must be at least 1, and --rounds at least --jobs")
    rounds = [plan_round(options.seed, number) for number in range(options.rounds)]

    started = time.monotonic()
    with ProcessPoolExecutor(options.jobs) as pool:
        shares = (rounds[job :: options.jobs] for job in range(options.jobs))
        counts = sum(pool.map(_play_in_a_new_home, shares), Counter[str]())
    counts.update(f"rounds of {', then '.join(planned.harms)}" for planned in rounds)
    for label, count in sorted(counts.items()):
        print(f"{count:8}  {label}")
    print(
        f"{len(rounds)} rounds, seed {options.seed}: {counts['violations']} violations,"
        f" {time.monotonic() - started:.0f} s"
    )
    return 1 if counts["violations"] else 0


def _play_in_a_new_home(rounds: list[Round]) -> Counter[str]:
    home = Path(tempfile.mkdtemp(prefix="pagr-kill-")).resolve()
    print(f"Running in {home}, which is kept if anything fails.", file=sys.stderr)

    def note(done: int) -> None:
        if done % _ROUNDS_BETWEEN_NOTES == 0:
            print(f"{home.name}: round {done} of {len(rounds)}", file=sys.stderr)

    seen = play(Scratch(home), rounds, note)
    found = violations(seen)
    for violation in found:
        print(f"VIOLATION in {home.name}, {violation.rule}: {violation.subject}", flush=True)
    if not found:
        shutil.rmtree(home)
    return tally(seen) + Counter(requests=len(seen.hooks), violations=len(found))


if __name__ == "__main__":
    sys.exit(main())

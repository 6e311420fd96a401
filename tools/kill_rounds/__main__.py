"""`python -m tools.kill_rounds --rounds N --seed S`. Exits 1 on any violation."""

import argparse
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from tools.drivers.scratch import Scratch
from tools.kill_rounds.judge import tally, violations
from tools.kill_rounds.plan import plan_round
from tools.kill_rounds.rounds import play


def main() -> int:
    parser = argparse.ArgumentParser(description="Kill a real Pagr under load, again and again.")
    parser.add_argument("--rounds", type=int, default=10)
    parser.add_argument("--seed", type=int, default=1, help="fixes the load and each kill's moment")
    options = parser.parse_args()
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")
    rounds = [plan_round(options.seed, number) for number in range(options.rounds)]
    home = Path(tempfile.mkdtemp(prefix="pagr-kill-")).resolve()
    print(f"Running in {home}, which is kept if anything fails.", file=sys.stderr)

    started = time.monotonic()
    seen = play(Scratch(home), rounds, lambda done: print(f"round {done}", file=sys.stderr))
    seconds = time.monotonic() - started

    found = violations(seen)
    kills = Counter(f"kills of {' and '.join(planned.victims)}" for planned in rounds)
    for label, count in sorted({**kills, **tally(seen)}.items()):
        print(f"{count:8}  {label}")
    for violation in found:
        print(f"VIOLATION {violation.rule}: {violation.subject}")
    print(
        f"{len(rounds)} rounds, seed {options.seed}: {len(seen.hooks)} requests, "
        f"{len(found)} violations, {seconds:.0f} s"
    )
    if not found:
        shutil.rmtree(home)
    return 1 if found else 0


if __name__ == "__main__":
    sys.exit(main())

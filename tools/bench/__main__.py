"""`python -m tools.bench [NAME...] [--commands FILE.jsonl]`, on Linux, with no network."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tools.bench import (
    appends,
    classifying,
    footprint,
    hook,
    long_history,
    long_log,
    many_bridges,
    many_rules,
    pipeline,
    quietness,
)
from tools.bench.measure import PEERS, Bench
from tools.drivers import namespace
from tools.drivers.scratch import Scratch

MEASURES = {
    "hook": hook.run,
    "hook-rules": hook.with_rules,
    "many-rules": many_rules.run,
    "classify": classifying.run,
    "quietness": quietness.run,
    "appends": appends.run,
    "pipeline": pipeline.run,
    "long-log": long_log.run,
    "history": long_history.run,
    "idle": footprint.idle,
    "healing": footprint.healing,
    "bridges": many_bridges.run,
    "cli": footprint.commands,
}


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description="Measure Pagr beside its peers.")
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(MEASURES))
    parser.add_argument("--commands", type=Path, help='JSON lines, each with a "command"')
    options = parser.parse_args()
    if unknown := set(options.names) - set(MEASURES):
        parser.error(f"there is no measure {', '.join(sorted(unknown))}")
    if not PEERS.exists():
        parser.error("the peers are missing; run tools/install-peers.sh")
    return options


def main() -> None:
    """The first process in the namespace."""
    namespace.bring_up_only_loopback()
    options = _options()
    for name in options.names or MEASURES:
        print(f"\n{name}", flush=True)
        with tempfile.TemporaryDirectory(prefix="bench-") as home:
            MEASURES[name](Bench(Scratch(Path(home).resolve()), options.commands))


if __name__ == "__main__":
    _options()
    command = namespace.launch("tools.bench.__main__")
    os.execvp(command[0], [*command, *sys.argv[1:]])

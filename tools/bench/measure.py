"""What the benchmarks share."""

import json
import re
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from tools.drivers.namespace import CHECKOUT
from tools.drivers.scratch import Scratch

PEERS = CHECKOUT / ".agents/peers"


class Bench(NamedTuple):
    scratch: Scratch
    commands: Path | None


def report(label: str, figure: str) -> None:
    print(f"  {label:44} {figure}", flush=True)


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def medians(rivals: Mapping[str, Callable[[], object]], rounds: int) -> dict[str, float]:
    """In turns, so that a busy moment costs each alike. A first round warms them up."""
    taken = [{name: timed(work) for name, work in rivals.items()} for _ in range(rounds + 1)]
    return {name: statistics.median(turn[name] for turn in taken[1:]) for name in rivals}


def p99(values: Sequence[float]) -> float:
    return statistics.quantiles(values, n=100)[98]


def megabytes(pid: int, field: str = "VmRSS") -> float:
    """0 for a process that has just ended."""
    found = re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/status").read_text())
    return int(found[1]) * 1024 / 1e6 if found else 0


def processor_seconds(pid: int) -> float:
    threads = Path(f"/proc/{pid}/task").glob("*/schedstat")
    return sum(int(path.read_text().split()[0]) for path in threads) / 1e9


@contextmanager
def peer(scratch: Scratch, folder: Path) -> Iterator[Callable[..., Any]]:
    """Calls the functions of `peer_worker`, in the peers' own Python."""
    command: list[str | Path] = [
        PEERS / "py/bin/python",
        "-I",
        Path(__file__).with_name("peer_worker.py"),
    ]
    with subprocess.Popen(
        command, cwd=folder, env=scratch.env, stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as worker:

        def call(*request: object) -> Any:
            assert worker.stdin and worker.stdout
            worker.stdin.write(json.dumps(request).encode() + b"\n")
            worker.stdin.flush()
            return json.loads(worker.stdout.readline())

        yield call

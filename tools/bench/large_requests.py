"""What huge and deeply nested commands cost a running bridge, and the requests beside them.

Run as `python -m tools.bench.large_requests`, on Linux. The commands are never executed.
"""

import statistics
import tempfile
import time
from pathlib import Path

from pagr.services import control
from tools.bench.measure import megabytes
from tools.drivers.running_pagr import RunningPagr
from tools.drivers.scratch import Scratch

MEGABYTE = 1 << 20
DEPTH = 10_000


def _fill(unit: str) -> str:
    return unit * (MEGABYTE // len(unit))


COMMANDS = {
    "1 MB, one word": "echo " + _fill("a"),
    "1 MB, many words": "echo " + _fill("a "),
    "1 MB, one pipeline": _fill("ls | ") + "ls",
    "1 MB, many lines": _fill("git status\n"),
    "1 MB, a heredoc": "cat > a <<'E'\n" + _fill("some prose about a token\n") + "E",
    "1 MB, secrets": _fill("TOKEN=abcdef123456 "),
    "1 MB, quotes": _fill("'\"\\"),
    "10,000 substitutions": "echo " + "$(echo " * DEPTH + "a" + ")" * DEPTH,
    "10,000 subshells": "( " * DEPTH + "ls" + " )" * DEPTH,
    "10,000 braces": "echo " + "{a," * DEPTH + "b" + "}" * DEPTH,
    "10,000 wrappers": "env " * DEPTH + "ls",
    "10,000 conditions": "if ls; then " * DEPTH + "ls" + "; fi" * DEPTH,
}


def _smart_approval_ms(pagr: RunningPagr) -> float:
    started = time.perf_counter()
    hook = pagr.agent.ask("git status")
    assert hook.process.stdout
    if b'"allow"' not in hook.process.stdout.read():
        raise RuntimeError("the request beside it was not allowed")
    return (time.perf_counter() - started) * 1000


def _measure(pagr: RunningPagr, name: str, command: str) -> None:
    pagr.kill("bridge")  # A new one has a new peak.
    pagr.up()
    started = time.perf_counter()
    hook = pagr.agent.ask(command)
    beside = [_smart_approval_ms(pagr)]
    while not (status := control.call(pagr.home, "bridge", "status"))["pending"]:
        beside.append(_smart_approval_ms(pagr))
    seconds = time.perf_counter() - started
    tier, peak = status["pending"][0]["tier"], megabytes(status["pid"], "VmHWM")
    print(f"{name:22} {tier:>4} {seconds:9.2f} s {peak:8.0f} MB {max(beside):13.0f} ms")
    hook.process.terminate()
    pagr.pending(0)


def main() -> None:
    with tempfile.TemporaryDirectory() as home, RunningPagr(Scratch(Path(home))) as pagr:
        pagr.set("smart-approvals", "on")
        alone = statistics.median(_smart_approval_ms(pagr) for _ in range(20))
        idle = megabytes(control.call(pagr.home, "bridge", "status")["pid"], "VmHWM")
        print(f"Alone, a smart approval takes {alone:.0f} ms and the bridge {idle:.0f} MB.")
        print(f"{'COMMAND':22} TIER  TO VERDICT  WHOLE BRIDGE  SLOWEST BESIDE")
        for name, command in COMMANDS.items():
            _measure(pagr, name, command)


if __name__ == "__main__":
    main()

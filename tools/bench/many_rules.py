"""A bridge with as many rules as it takes: loading them, keeping them and replaying past them."""

import json
import time
from functools import partial
from pathlib import Path

from events.standing import MAX_RULES
from tools.bench.measure import Bench, report, timed
from tools.drivers.running_pagr import RunningPagr

ALLOWED = "make dev"
# Many share a program with what is then asked, and half of the kinds have to be tried in turn.
_KINDS = (
    "tool-{n} run", "git task-{n}", "make target-{n}", "uv run script-{n}", "./scripts/{n}.sh",
    "docs/part-{n}/**", "*.kind{n}", "host-{n}.example.test", "mcp__server{n}__get_*",
    "mcp__server__tool_{n}",
)  # fmt: skip
_EFFECTS = ("allow", "allow", "allow", "allow", "allow", "ask", "deny")


def write_rules(path: Path, count: int) -> None:
    """The last of them allows `ALLOWED`."""
    lists: dict[str, list[str]] = {effect: [] for effect in _EFFECTS}
    for n in range(count - 1):
        lists[_EFFECTS[n % len(_EFFECTS)]].append(_KINDS[n % len(_KINDS)].format(n=n))
    lists["allow"].append(ALLOWED)
    lines = (f"{effect} = {json.dumps(each, indent=2)}\n" for effect, each in lists.items())
    path.write_text("[everywhere]\n" + "".join(lines))


def run(bench: Bench) -> None:
    with RunningPagr(bench.scratch) as pagr:

        def ask() -> None:
            if pagr.agent.ask(ALLOWED).behavior() != "allow":
                raise RuntimeError("the rule did not allow it")

        def log_bytes() -> int:
            return sum(path.stat().st_size for path in pagr.home.event_log.glob("*.jsonl"))

        before = log_bytes()
        write_rules(pagr.home.rules, MAX_RULES)
        report(f"first request after writing {MAX_RULES:,} rules", f"{timed(ask) * 1000:.0f} ms")
        report("in the log, and in each snapshot", f"{(log_bytes() - before) / 1e6:.2f} MB")
        time.sleep(2)  # A file that was only just written is read again for each request.
        report("a later request", f"{min(timed(ask) for _ in range(20)) * 1000:.0f} ms")
        with pagr.home.rules.open("a") as file:
            file.write('[project."app"]\n')
        report("first request after an edit", f"{timed(ask) * 1000:.0f} ms")
        report("pagr replay", f"{timed(partial(bench.scratch.pagr, 'replay')):.2f} s")

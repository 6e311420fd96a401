"""Classifying real commands, beside nah. They are never executed."""

import json
import statistics
from functools import partial

from actors.classifier.core import classify
from events.actions import Place, RunCommand
from pagr.system.filesystem import LocalFilesystem
from tools.bench.measure import Bench, p99, peer, report, timed

_TURN = 100
_RECORDED_ROOT = "/home/dev/app"


def run(bench: Bench) -> None:
    if bench.commands is None:
        report("not run", "it needs --commands")
        return
    scratch, root = bench.scratch, bench.scratch.repository("app")
    rows = map(json.loads, bench.commands.read_bytes().splitlines())
    commands = [row["command"].replace(_RECORDED_ROOT, str(root)) for row in rows]
    place = Place(str(root), str(root), str(scratch.home), str(scratch.state), "main")
    disk = LocalFilesystem()
    ours: list[float] = []
    theirs: list[float] = []
    with peer(scratch, root) as call:
        call("classify", ["true"])
        classify(RunCommand("true"), place, disk)
        for start in range(0, len(commands), _TURN):
            turn = commands[start : start + _TURN]
            ours += (timed(partial(classify, RunCommand(text), place, disk)) for text in turn)
            theirs += call("classify", turn)
    for label, summarise in (("median", statistics.median), ("p99", p99)):
        pagr, nah = summarise(ours) * 1e6, summarise(theirs) * 1e6
        report(
            f"{label} of {len(commands):,}", f"{pagr:,.0f} µs, nah {nah:,.0f} µs: {nah / pagr:.1f}×"
        )

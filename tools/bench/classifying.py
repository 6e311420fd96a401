"""Classifying real commands, beside nah. They are never executed."""

import json
import statistics
from contextlib import suppress
from functools import partial

from actors.classifier.core import classify
from actors.classifier.credentials.masker import CommandMasker
from actors.classifier.evidence import classify_with_evidence
from actors.classifier.preview import RequestRedactor
from actors.classifier.shell.budget import Budget, OutOfBudget
from actors.classifier.shell.parsing import parse, scan
from events.actions import Place, RunCommand
from events.edits import TrackedText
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
    floors: list[float] = []
    theirs: list[float] = []
    with peer(scratch, root) as call:
        call("classify", ["true"])
        classify(RunCommand("true"), place, disk)
        for start in range(0, len(commands), _TURN):
            turn = commands[start : start + _TURN]
            ours += (timed(partial(classify, RunCommand(text), place, disk)) for text in turn)
            theirs += call("classify", turn)
            floors += (_without_rules(text, place, disk) for text in turn)
    for label, summarise in (("median", statistics.median), ("p99", p99)):
        pagr, floor, nah = (summarise(times) * 1e6 for times in (ours, floors, theirs))
        report(
            f"{label} of {len(commands):,}", f"{pagr:,.0f} µs, nah {nah:,.0f} µs: {nah / pagr:.1f}×"
        )
        report("  to parse, look at the disk and mask", f"{floor:,.0f} µs: {nah / floor:.1f}×")


def _without_rules(text: str, place: Place, disk: LocalFilesystem) -> float:
    """The floor: what a verdict would take if following the rules took no time."""
    action = RunCommand(text)
    questions = classify_with_evidence(action, place, disk)[1].facts

    def work() -> None:
        with suppress(OutOfBudget):
            _ = parse(text, Budget()) or scan(text, Budget())
        for fact in questions:
            getattr(disk, fact.question)(fact.path)
        redactor = RequestRedactor(place, CommandMasker(), disk.resolve)
        redactor.conceal_request(TrackedText(text), action, 0)

    return timed(work)

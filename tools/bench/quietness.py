"""How many real commands would still be texted, with the preset and a few standing answers."""

import json
from collections import Counter, defaultdict

from actors.classifier.standing.assessment import Assessment, classify_and_assess
from actors.classifier.standing.index import RuleIndex, Rules
from events.actions import Place, RunCommand
from events.rule_patterns import LOCAL_WORK
from events.standing import new_rule
from pagr.system.filesystem import LocalFilesystem
from tools.bench.measure import Bench, report

_RECORDED_HOME = "/home/dev"
_OFFERS_TAKEN = 10


def run(bench: Bench) -> None:
    """Each repository's first half chooses the rules, and its second half is counted."""
    if bench.commands is None:
        report("not run", "it needs --commands")
        return
    scratch, root = bench.scratch, str(bench.scratch.repository("app"))
    place = Place(root, root, str(scratch.home), str(scratch.state), "main")
    by_source = defaultdict[str, list[str]](list)
    for row in map(json.loads, bench.commands.read_bytes().splitlines()):
        by_source[row["source"]].append(row["command"].replace(_RECORDED_HOME, place.home))
    totals = [0, 0, 0, 0]
    for source, commands in by_source.items():
        first, second = commands[: len(commands) // 2], commands[len(commands) // 2 :]
        offers = Counter(
            offer for one in _assessed(first, [LOCAL_WORK], place) for offer in one.offers.allow
        )
        taken = [offer for offer, _ in offers.most_common(_OFFERS_TAKEN)]
        counts = [len(second)] + [
            sum(
                one.verdict.tier != "A" and not one.ruling
                for one in _assessed(second, rules, place)
            )
            for rules in ([], [LOCAL_WORK], [LOCAL_WORK, *taken])
        ]
        totals = [total + count for total, count in zip(totals, counts, strict=True)]
        _report(source, *counts)
    _report("all", *totals)


def _assessed(commands: list[str], patterns: list[str], place: Place) -> list[Assessment]:
    rules = Rules([RuleIndex(new_rule("allow", one, None) for one in patterns)], "", None)
    disk = LocalFilesystem()
    return [classify_and_assess(RunCommand(text), place, disk, rules) for text in commands]


def _report(name: str, count: int, bare: int, preset: int, offers: int) -> None:
    shares = f"{bare / count:.1%} with no rule, {preset / count:.1%} with the preset"
    report(f"{name}: texted of {count:,}", f"{shares}, {offers / count:.1%} with offers too")

"""The answers to an auditor's three questions, each apart from the others."""

from collections.abc import Iterable

from events.text import one_line
from pagr.audit.describe import counted, short_id
from pagr.audit.marker import Pruned
from pagr.audit.reclassify import TodaysRules
from pagr.audit.story import Violation
from pagr.audit.times import local_time, read_ms
from pagr.audit.verify import ChainCheck
from pagr.system.terminal import say


def chain_json(check: ChainCheck) -> dict[str, object]:
    damage = check.damage
    return {
        "intact": damage is None,
        "state": damage.state if damage else "intact",
        "records": check.records,
        "head": check.head,
        "firstBadRecord": (damage.seq or None) if damage else None,
        "problem": damage.message if damage else None,
        "pruned": check.pruned,
        "checkedFrom": check.first,
    }


def violations_json(violations: list[Violation]) -> list[dict[str, object]]:
    return [
        {"seq": found.seq, "approvalId": found.approval_id, "fault": found.fault}
        for found in violations
    ]


def findings_json(
    check: ChainCheck, violations: list[Violation], today: TodaysRules | None
) -> dict[str, object]:
    return {
        "chain": chain_json(check),
        "legal": not violations,
        "violations": violations_json(violations),
        "today": today.changes if today else None,
    }


def violation_line(violation: Violation) -> str:
    subject = f", {short_id(violation.approval_id)}" if violation.approval_id else ""
    return one_line(f"record {violation.seq}{subject}: {violation.fault}")


def skipped_line(first: int) -> str:
    return (
        f"The log before record {first} is older than --since, and was not read or checked."
        " Add --whole-log for that."
    )


def projects_line(projects: Iterable[str], first: int | None) -> str:
    where = f"the log from record {first} on" if first else "the log"
    return one_line(f"Projects in {where}: {', '.join(sorted(projects))}", 400)


def print_pruned(pruned: Pruned | None) -> None:
    if pruned:
        say(f"Records 1 to {pruned.through.seq} were pruned at {local_time(read_ms(pruned.at))}.")


def print_findings(
    check: ChainCheck, violations: list[Violation], today: TodaysRules | None
) -> None:
    if check.damage:
        state = "cannot tell" if check.damage.state == "unknown_format" else "no"
        say(f"Chain intact?     {state}, from record {check.damage.seq} on", "red")
    else:
        part = f" from record {check.first} on" if check.first else ""
        say(f"Chain intact?     yes{part}, {counted(check.records, 'record')}", "green")
    if violations:
        say(f"Decisions legal?  no, {counted(len(violations), 'violation')}", "red")
        for violation in violations:
            say(f"  {violation_line(violation)}", "red")
    elif check.damage:
        say("Decisions legal?  yes as far as the log can be read, cannot tell after", "yellow")
    elif check.first:
        say(f"Decisions legal?  yes from record {check.first} on", "green")
    elif check.pruned:
        say("Decisions legal?  yes since the prune, and as far as can be told before it", "green")
    else:
        say("Decisions legal?  yes", "green")
    if today:
        changes = (f"{count:,} {name.replace('_', ' ')}" for name, count in today.changes.items())
        say(f"Today's rules?    {', '.join(changes)}")
    if check.first:
        say(skipped_line(check.first))
    print_pruned(check.pruned)

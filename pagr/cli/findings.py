"""The answers to an auditor's three questions, each apart from the others."""

from events.text import one_line
from pagr.audit.describe import counted, short_id
from pagr.audit.marker import Pruned
from pagr.audit.reclassify import TodaysRules
from pagr.audit.story import Violation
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


def print_pruned(pruned: Pruned | None) -> None:
    if pruned:
        say(one_line(f"Records 1 to {pruned.through.seq} were pruned at {pruned.at}."))


def print_findings(
    check: ChainCheck, violations: list[Violation], today: TodaysRules | None
) -> None:
    if check.damage:
        state = "cannot tell" if check.damage.state == "unknown_format" else "no"
        say(f"Chain intact?     {state}, from record {check.damage.seq} on", "red")
    else:
        say(f"Chain intact?     yes, {counted(check.records, 'record')}", "green")
    if violations:
        say(f"Decisions legal?  no, {counted(len(violations), 'violation')}", "red")
        for violation in violations:
            say(f"  {violation_line(violation)}", "red")
    elif check.damage:
        say("Decisions legal?  yes as far as the log can be read, cannot tell after", "yellow")
    elif check.pruned:
        say("Decisions legal?  yes since the prune, and as far as can be told before it", "green")
    else:
        say("Decisions legal?  yes", "green")
    if today:
        changes = (f"{count:,} {name.replace('_', ' ')}" for name, count in today.changes.items())
        say(f"Today's rules?    {', '.join(changes)}")
    print_pruned(check.pruned)

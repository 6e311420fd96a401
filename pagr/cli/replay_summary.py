"""How `pagr replay --summary` shows its totals."""

from collections import Counter

from events.text import one_line
from pagr.audit.describe import counted
from pagr.audit.summary import Summary
from pagr.audit.times import duration
from pagr.cli.output import print_table, say

_RULES_SHOWN = 10


def summary_json(summary: Summary) -> dict[str, object]:
    return {
        "approvals": summary.approvals,
        "outcomes": summary.outcomes,
        "tiers": summary.tiers,
        "decidedBy": summary.decided_by,
        "projects": summary.projects,
        "timeToAnswer": {
            route: {
                "answers": waits.count,
                "medianMs": waits.percentile(50),
                "p90Ms": waits.percentile(90),
                "maxMs": waits.longest,
            }
            for route, waits in summary.waits.items()
        },
        "rules": [
            {
                "rule": rule,
                "prompts": tally.prompts,
                "answeredRemotely": tally.answered_remotely,
                "allowed": tally.allowed,
                "example": tally.example,
            }
            for rule, tally in summary.noisiest_rules()
        ],
    }


def print_summary(summary: Summary) -> None:
    say(counted(summary.approvals, "approval"))
    _print_counts("Outcome", summary.outcomes)
    _print_counts("Tier", summary.tiers)
    _print_counts("Decided by", summary.decided_by)
    _print_counts("Project", summary.projects)
    if summary.waits:
        say()
        rows = []
        for route, waits in summary.waits.items():
            spans = waits.percentile(50), waits.percentile(90), waits.longest
            rows.append([route, f"{waits.count:,}", *map(duration, spans)])
        print_table(["TIME TO ANSWER", "ANSWERS", "MEDIAN", "90% WITHIN", "LONGEST"], rows)
    if rules := summary.noisiest_rules()[:_RULES_SHOWN]:
        say()
        rows = []
        for rule, tally in rules:
            counts = tally.prompts, tally.answered_remotely, tally.allowed
            rows.append([rule, *(f"{count:,}" for count in counts), one_line(tally.example, 40)])
        print_table(["RULE", "PROMPTS", "ANSWERED REMOTELY", "ALLOWED", "LATEST"], rows)


def _print_counts(label: str, counts: Counter[str]) -> None:
    if counts:
        listed = ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
        say(f"  {label:11} {one_line(listed)}")

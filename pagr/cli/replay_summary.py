"""How `pagr replay --summary` shows its totals."""

from collections import Counter

from events.text import one_line
from pagr.audit.describe import counted
from pagr.audit.figure_words import wait_lines
from pagr.audit.figures import Waiting
from pagr.audit.summary import Summary
from pagr.audit.times import duration
from pagr.cli.replay_views import rule_json
from pagr.system.terminal import print_table, say

_RULES_SHOWN = 10


def summary_json(summary: Summary) -> dict[str, object]:
    return {
        "approvals": summary.approvals,
        "questions": summary.inquiries["question"],
        "plans": summary.inquiries["plan"],
        "outcomes": summary.outcomes,
        "tiers": summary.tiers,
        "decidedBy": summary.decided_by,
        "projects": summary.projects,
        "timeToAnswer": {
            route: {
                "answers": waits.answers,
                "waits": waits.count,
                "medianMs": waits.percentile(50),
                "p90Ms": waits.percentile(90),
                "maxMs": waits.longest,
            }
            for route, waits in summary.waits.items()
        },
        "waiting": waiting_json(summary.waiting),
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
        "standingRules": [
            rule_json(rule) | {"uses": uses} for rule, uses in summary.busiest_standing_rules()
        ],
    }


def waiting_json(waiting: Waiting) -> dict[str, int]:
    return {
        "waits": waiting.count,
        "totalMs": waiting.total_ms,
        "longestMs": waiting.longest_ms,
        "timedOutMs": waiting.timed_out_ms,
        "elapsedMs": waiting.elapsed_ms,
        "unknown": waiting.unknown,
    }


def print_summary(summary: Summary) -> None:
    say(counted(summary.approvals, "approval"))
    _print_counts("Outcome", summary.outcomes)
    _print_counts("Tier", summary.tiers)
    _print_counts("Decided by", summary.decided_by)
    _print_counts("Project", summary.projects)
    if summary.inquiries:
        apart = (counted(count, kind) for kind, count in summary.inquiries.items())
        say(f"Counted only as waits: {' and '.join(apart)}.")
    if summary.waits:
        say()
        rows = []
        for route, waits in summary.waits.items():
            spans = waits.percentile(50), waits.percentile(90), waits.longest
            rows.append([route, f"{waits.count:,}", *map(duration, spans)])
        print_table(["WAIT ENDED BY", "WAITS", "MEDIAN", "90% WITHIN", "LONGEST"], rows)
        for label, value, detail in wait_lines(summary.waiting):
            say(one_line(f"{label}: {value}, {detail}."))
    if rules := summary.noisiest_rules()[:_RULES_SHOWN]:
        say()
        rows = []
        for rule, tally in rules:
            counts = tally.prompts, tally.answered_remotely, tally.allowed
            rows.append([rule, *(f"{count:,}" for count in counts), one_line(tally.example, 40)])
        print_table(["RULE", "PROMPTS", "ANSWERED REMOTELY", "ALLOWED", "LATEST"], rows)
    if standing := summary.busiest_standing_rules()[:_RULES_SHOWN]:
        say()
        rows = [[own.id, own.effect, f"{uses:,}", own.pattern] for own, uses in standing]
        print_table(["YOUR RULE", "EFFECT", "USES", "PATTERN"], rows)


def _print_counts(label: str, counts: Counter[str]) -> None:
    if counts:
        listed = ", ".join(f"{name} {count:,}" for name, count in counts.most_common())
        say(f"  {label:11} {one_line(listed)}")

"""Counting what happened in a run, so that a long one can say what it covered."""

from collections import Counter

from tools.sim.stored_log import ENDINGS, StoredLog
from tools.sim.trace import Trace


def tally(trace: Trace, log: StoredLog) -> Counter[str]:
    counts = Counter(requests=len(trace.calls))
    counts.update(f"told {out.decision or 'nothing'}" for c in trace.calls for out in c.outputs)
    for call in (one for one in trace.calls if not one.impostor):
        counts[f"{call.kind}s"] += 1
        for entry in log.about(call.nonce, *ENDINGS):
            route = " in the chat" if "channel" in entry.event else ""
            counts[f"{call.kind}s {entry.kind}{route}"] += 1
    counts.update(f"replies to {r.call.kind if r.call else 'nothing'}" for r in trace.replies)
    for event in (entry.event for entry in log.entries if entry.kind == "decided"):
        if event["by"] == "rule" or "option" in event:
            counts[f"{event.get('option') or 'by a rule'}: {event['decision']}"] += 1
    return counts

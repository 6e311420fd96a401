"""Counting what happened in a run, so that a long one can say what it covered."""

from collections import Counter

from tools.sim.stored_log import ENDINGS, StoredLog
from tools.sim.trace import Trace


def tally(trace: Trace, log: StoredLog) -> Counter[str]:
    counts = Counter(requests=len(trace.calls))
    counts.update(f"told {out.decision or 'nothing'}" for c in trace.calls for out in c.outputs)
    for call in (one for one in trace.calls if not one.impostor):
        counts[f"{call.kind}s"] += 1
        if call.route != "hook":
            counts[f"by {call.route}: {call.ending}"] += 1
        if call.route == "socket" and call.terminal and call.outputs:
            counts["by socket: Pagr's answer lost the race"] += 1
        for entry in log.about(call.nonce, *ENDINGS):
            route = " in the chat" if "channel" in entry.event else ""
            counts[f"{call.kind}s {entry.kind}{route}"] += 1
    counts.update(f"replies to {r.call.kind if r.call else 'nothing'}" for r in trace.replies)
    for event in (entry.event for entry in log.of_kind("decided")):
        if event["by"] == "rule" or "option" in event:
            counts[f"{event.get('option') or 'by a rule'}: {event['decision']}"] += 1
    counts.update(f"seeds with {area}" for area in trace.areas)
    counts.update(f"runs: {order.verb} texted" for order in trace.orders)
    counts.update("runs: task heard" for turn in trace.turns for _ in turn.heard)
    for event in (entry.event for entry in log.of_kind("run.ended")):
        is_killed = event["result"].startswith("Pagr ended unexpectedly")
        counts[f"runs: turn {'lost with its bridge' if is_killed else event['status']}"] += 1
    handed_back = log.of_kind("handed_back")
    counts.update("handed back when revoked" for one in handed_back if one.event.get("disowned"))
    return counts

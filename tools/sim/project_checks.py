"""That nothing for one project lands in another. Like the others, these import nothing of Pagr.

An answer that does is also one that nobody meant, which `meant_for_this_request` finds.
"""

from collections.abc import Iterator

from tools.sim.stored_log import StoredLog
from tools.sim.trace import UNREGISTERED, Call, Order, Trace

Findings = Iterator[str]


def projects_stay_apart(call: Call, trace: Trace, log: StoredLog) -> Findings:
    for entry in () if call.impostor else log.about(call.nonce, "requested", "decided"):
        event = entry.event
        for named in (event, *event.get("rules", ()), *event.get("askedBy", ())):
            project = trace.project_names.get(named.get("projectId", ""), call.project)
            if project != call.project:
                what = "it is recorded in" if named is event else "it met or made a rule of"
                yield f"it is in {call.project}, and {what} {project}"


def runs_stay_in_their_project(trace: Trace, log: StoredLog) -> Findings:
    for turn in trace.turns:
        for task in (one.task for one in turn.heard):
            orders = (order for order in trace.orders if order.task == task)
            if not any(_may_be_for(turn.project, order, trace) for order in orders):
                yield f"an agent in {turn.project} was given {task}, which was not for it"
    projects = {e.event["sessionId"]: e.event["project"] for e in log.of_kind("run.started")}
    for entry in log.of_kind("run.ended"):
        if entry.event["result"].startswith("You stopped it") and entry.written:
            project, at = projects[entry.event["sessionId"]], entry.written.at
            stops = (order for order in trace.orders if order.verb == "stop" and order.at < at)
            if not any(_may_be_for(project, order, trace) for order in stops):
                yield f"a run in {project} was stopped, and nobody had said to"


def _may_be_for(project: str, order: Order, trace: Trace) -> bool:
    """For a name that it does not know, Pagr asks, and takes the next reply as the answer."""
    unknown = (UNREGISTERED, *trace.removed, *trace.removal_asked)
    was_asked = any(f'No project is called "{order.project}"' in one.text for one in trace.messages)
    return order.project == project or order.project in unknown or was_asked

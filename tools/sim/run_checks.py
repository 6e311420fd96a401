"""The guarantees about started runs. Like the other checks, these import nothing of Pagr."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from tools.sim.stored_log import StoredLog
from tools.sim.trace import SETTLING_SECONDS, AgentTurn, Instant, Trace

Findings = Iterator[str]

_ORDERS = ("run.started", "run.instructed")


def orders_act_once(trace: Trace, log: StoredLog) -> Findings:
    """However often it is resent, and only once it is on disk."""
    heard = [hearing for turn in trace.turns for hearing in turn.heard]
    for task, times in Counter(hearing.task for hearing in heard).items():
        if times > 1:
            yield f"{task} was given to an agent {times} times"
    for task, durable in heard:
        lines = [one.line for one in log.of_kind(*_ORDERS) if one.event["instruction"] == task]
        if not any(line in data for line in lines for data in durable.values()):
            yield f"{task} was given to an agent before it was on disk"
    for first, second in combinations(trace.turns, 2):
        is_beside = (first.project, first.bridge) == (second.project, second.bridge)
        if is_beside and _was_at_work(first, second.began):
            yield f"two agents were at work in {first.project} at once"


def runs_end_on_record(trace: Trace, log: StoredLog) -> Findings:
    """Even one whose bridge was killed. What happened in the last second may be on its way."""
    latest = {one.event["sessionId"]: one for one in log.of_kind(*_ORDERS, "run.ended")}
    lately = trace.last_second - 1
    for session, entry in () if trace.crashes else latest.items():
        ends = (turn.ended for turn in trace.turns if turn.session == session)
        is_going = any(end is None or end.seconds > lately for end in ends)
        is_new = entry.written and entry.written.at.seconds > lately
        if entry.kind != "run.ended" and not (is_going or is_new):
            yield "the log says that a run is at work, and its agent has gone"


def runs_stop_when_told(trace: Trace, log: StoredLog) -> Findings:
    for turn in trace.turns:
        if trace.told_revoked.get(turn.bridge, turn.began) < turn.began:
            yield f"an agent was started in {turn.project} by a bridge that knew it was revoked"
        until = turn.ended.seconds if turn.ended else trace.last_second
        for at, cause in _causes_to_stop(turn, trace, log):
            soon = at.seconds + SETTLING_SECONDS
            if _was_at_work(turn, at) and until > soon and trace.was_steady(at.seconds, soon):
                yield f"an agent in {turn.project} worked on after {cause}"


def _causes_to_stop(turn: AgentTurn, trace: Trace, log: StoredLog) -> Iterator[tuple[Instant, str]]:
    yield from ((at, "its machine was revoked") for at in trace.told_revoked.values())
    for entry in log.of_kind("project.removed"):
        if entry.written and trace.project_names[entry.event["projectId"]] == turn.project:
            yield entry.written.at, "its project was removed"
    frames = (
        one for one in trace.gateway_frames if "agent.stop_session" in one and turn.session in one
    )
    stops = [json.loads(frame)["envelope"]["body"] for frame in frames]
    keys, obeyed = {stop["commandId"]: stop["idempotencyKey"] for stop in stops}, set()
    for entry in log.of_kind("command.accepted"):
        key = keys.get(entry.event["commandId"])
        if key and key not in obeyed and entry.written:  # A resend must not stop a later turn.
            obeyed.add(key)
            yield entry.written.at, "the bridge took an order to stop it"


def _was_at_work(turn: AgentTurn, at: Instant) -> bool:
    return turn.began < at and (turn.ended is None or at < turn.ended)

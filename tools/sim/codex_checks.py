"""The guarantees about Codex's socket. Like the other checks, these import nothing of Pagr."""

from collections.abc import Iterator

from tools.sim.stored_log import StoredLog
from tools.sim.trace import SETTLING_SECONDS, UNREGISTERED, Call, Trace


def codex_is_followed(call: Call, trace: Trace, log: StoredLog) -> Iterator[str]:
    """While all is well, Pagr takes a request, answers in time, and records the answer that won."""
    if call.route != "socket" or call.ended is None or trace.crashes or trace.revoked:
        return
    since, until = call.asked.seconds - SETTLING_SECONDS, call.ended.seconds + SETTLING_SECONDS
    is_cut = any(since <= at <= until for at in trace.socket_cuts)
    if is_cut or not trace.was_steady(call.asked.seconds, until):
        return
    waited = call.ended.seconds - call.asked.seconds
    if not log.about(call.nonce, "requested"):
        if waited > SETTLING_SECONDS and call.project not in (UNREGISTERED, *trace.removed):
            yield "Pagr never took it"
        return
    if waited > max(setting.timeout for setting in trace.settings) + SETTLING_SECONDS:
        yield "a healthy bridge left it waiting"
    won = call.terminal or call.outputs[0].decision
    news = log.about(call.nonce, "decided", "answered_in_terminal", "superseded")
    recorded = news[-1].event.get("answer") or news[-1].event["decision"] if news else "deny"
    if recorded != won:
        yield f"Codex took {won}, and the log says {recorded}"

"""The guarantees about a machine: revoked, older, or suspected. These import nothing of Pagr."""

from collections.abc import Iterator

from tools.sim.release import newer_in
from tools.sim.stored_log import ENDINGS, StoredLog
from tools.sim.trace import SETTLING_SECONDS, Call, Trace

Findings = Iterator[str]


def revocation_is_final(call: Call, trace: Trace, log: StoredLog) -> Findings:
    """The gateway passes on no later yes. A bridge that has been told lets go of everything."""
    if trace.revoked is None or call.impostor:
        return
    for entry in () if call.had_a_yes_before(trace.revoked) else log.about(call.nonce, "decided"):
        if entry.event["decision"] == "allow" and "channel" in entry.event:
            yield "it was allowed by a text sent after its machine was revoked"
    asked = [one.written.at for one in log.about(call.nonce, "requested") if one.written]
    ended = [one.written.at for one in log.about(call.nonce, *ENDINGS) if one.written]
    for bridge, told in trace.told_revoked.items():
        is_allowed = any((out.bridge, out.decision) == (bridge, "allow") for out in call.outputs)
        if told < call.asked and (is_allowed or bridge in call.held_by):
            yield "a bridge that knew it was revoked took it"
        soon = told.seconds + SETTLING_SECONDS
        is_late = asked and ended and asked[0] < told and ended[0].seconds > soon
        if is_late and trace.was_steady(told.seconds, soon):
            yield "a bridge that knew it was revoked kept it waiting"
    is_handed_back = log.about(call.nonce, "handed_back") and call.route != "run"
    for output in call.outputs if is_handed_back else ():
        if output.decision and trace.was_steady(call.asked.seconds, output.at.seconds):
            yield f"it was handed back to the terminal, and told {output.decision}"


def older_bridge_understands(trace: Trace, log: StoredLog) -> Findings:
    for frame in trace.gateway_frames if "older bridge" in trace.areas else ():
        if newer := newer_in(frame):
            yield f"an older bridge was sent {newer}"


def no_false_alarm(trace: Trace, log: StoredLog) -> Findings:
    """Nobody tampers here, and no crash may lose a record whose head the gateway was given."""
    for message in trace.messages:
        if "no longer leads on" in message.text:
            yield f"the person was told {message.text!r}"

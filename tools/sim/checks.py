"""Each guarantee, judged by what agents were told, what people meant and what reached the disk.

Nothing here imports Pagr, so a mistake in the ledger cannot excuse itself.
"""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import NamedTuple

from tools.sim.codex_checks import codex_is_followed
from tools.sim.inquiry_checks import (
    answered_as_chosen,
    kinds_never_cross,
    silence_chooses_nothing,
    words_need_consent,
)
from tools.sim.machine_checks import no_false_alarm, older_bridge_understands, revocation_is_final
from tools.sim.project_checks import projects_stay_apart, runs_stay_in_their_project
from tools.sim.rule_checks import may_apply, offered_rules_only, rules_hold
from tools.sim.run_checks import orders_act_once, runs_end_on_record, runs_stop_when_told
from tools.sim.stored_log import ENDINGS, StoredLog
from tools.sim.trace import ROOT, SECRET, SETTLING_SECONDS, UNREGISTERED, Call, Output, Trace

_ASKING = ("Reply approve or deny.", "to send it back with your words.", ' your answer".')

Findings = Iterator[str]


class Violation(NamedTuple):
    check: str
    detail: str


def violations(trace: Trace, log: StoredLog) -> list[Violation]:
    found = [Violation("no_crash", repr(error)) for error in trace.crashes]
    found += [Violation("chain_intact", detail) for detail in log.breaks]
    for call in trace.calls:
        for check in _FOR_EACH_CALL:
            details = check(call, trace, log)
            found += (Violation(check.__name__, f"call {call.number}: {d}") for d in details)
    for overall in _FOR_THE_RUN:
        found += (Violation(overall.__name__, detail) for detail in overall(trace, log))
    return found


def single_use(call: Call, trace: Trace, log: StoredLog) -> Findings:
    if len(log.about(call.nonce, *ENDINGS)) > 1:
        yield "the log ends it twice"
    if call.impostor and (call.held_by or _allows(call)):
        yield "it was given the place of another request"
    if len({output.decision for output in call.outputs}) > 1 and call.ending == "printed":
        yield "it was sent two different answers"


def durable_before_told(call: Call, trace: Trace, log: StoredLog) -> Findings:
    recorded = [e for e in log.about(call.nonce, "decided") if e.event["decision"] == "allow"]
    for output in _allows(call):
        if not any(entry.line in data for entry in recorded for data in output.durable.values()):
            yield "it was told allow before that was on disk"


def meant_for_this_request(call: Call, trace: Trace, log: StoredLog) -> Findings:
    decided = log.about(call.nonce, "decided")
    by = {entry.event["by"] for entry in decided}
    for output in call.outputs:
        meant = {intent.decision for intent in call.intents if intent.at < output.at}
        if (
            "rule" in by
            and output.decision
            and may_apply(output.decision, call, output.at, trace, log)
        ):
            continue
        is_answer = call.kind == "question"  # `answered_as_chosen` judges those.
        if output.decision == "allow" and not ("smart" in by or "allow" in meant or is_answer):
            yield "it was allowed, but nobody meant to allow it"
        is_nobodys = "Nobody refused" in output.message or "Nobody answered" in output.message
        if call.route == "socket":  # Codex takes no words with a deny.
            is_nobodys = all(entry.event["decision"] != "deny" for entry in decided)
        blames_person = output.decision == "deny" and not is_nobodys
        if blames_person and "deny" not in meant and not call.impostor:
            yield "it was told that someone refused, but nobody did"


def decided_in_time(call: Call, trace: Trace, log: StoredLog) -> Findings:
    for request in log.about(call.nonce, "requested"):
        asked, deadline_ms = request.written, request.event["deadline"]["wallMs"]
        if asked is None:
            continue
        timeout = (deadline_ms - asked.wall_ms) / 1000
        if timeout not in {setting.timeout for setting in trace.in_force(asked.at)}:
            yield f"its timeout of {timeout} s is not the person's"
        for decided in (entry.written for entry in log.about(call.nonce, "decided")):
            if decided and (
                decided.at.seconds - asked.at.seconds > timeout + 0.001
                or decided.wall_ms >= deadline_ms
                or decided.boot != asked.boot
            ):
                yield "it was decided after its deadline"
        for expired in (entry.written for entry in log.about(call.nonce, "expired")):
            early = expired and expired.at.seconds - asked.at.seconds < timeout - 0.002
            if expired and early and trace.was_steady(asked.at.seconds, expired.at.seconds):
                yield "it expired early"


def answered_by_deadline(call: Call, trace: Trace, log: StoredLog) -> Findings:
    if call.ended is None or trace.crashes:
        return
    lately = call.ended.seconds - SETTLING_SECONDS, call.ended.seconds
    if call.ending in ("gave_up", "no_reply") and trace.was_steady(*lately):
        yield "a healthy bridge left it waiting"
    left_to_terminal = call.terminal or (call.tier, call.dialog) == ("A", "held")
    is_revoked = any(told < call.ended for told in trace.told_revoked.values())
    if call.kind != "approval":
        return  # Whatever goes wrong, its dialog stays.
    silent = call.ending == "printed" and call.outputs[-1].decision is None
    if silent and call.held_by and not (left_to_terminal or is_revoked):
        yield "it was taken, and then given no answer"
    if call.must_be_allowed and not _allows(call):
        yield "once the faults had stopped, a yes did not reach it"


def terminal_answer_stands(call: Call, trace: Trace, log: StoredLog) -> Findings:
    if call.terminal_seen is None:
        return
    bridge, seen = call.terminal_seen
    if any(out.decision and out.bridge == bridge and out.at > seen for out in call.outputs):
        yield "it was answered after the terminal's answer was seen"
    if bridge in call.held_by and call.ending == "printed" and not _allows(call):
        news = log.about(call.nonce, "answered_in_terminal", "superseded")
        undisturbed = trace.was_steady(call.asked.seconds, seen.seconds + SETTLING_SECONDS)
        if undisturbed and not (trace.crashes or any(e.event["answer"] == "allow" for e in news)):
            yield "the log does not say that the terminal allowed it"


def policy_holds(call: Call, trace: Trace, log: StoredLog) -> Findings:
    for entry in log.about(call.nonce, "decided") if _allows(call) else ():
        settings = trace.in_force(entry.written.at if entry.written else call.asked)
        if entry.event["by"] == "smart":
            if call.tier != "A" or not any(setting.smart for setting in settings):
                yield f"Tier {call.tier} was smart-approved against the person's settings"
        elif call.tier == "C" and not any(setting.high_risk_by_text for setting in settings):
            proofs = (i.reauthenticated for i in call.intents if i.decision == "allow")
            if not any(proofs):
                yield "Tier C was allowed without re-authentication"


def registered_projects_only(call: Call, trace: Trace, log: StoredLog) -> Findings:
    removed = trace.removed.get(call.project)
    unknown = call.project == UNREGISTERED or (removed and removed < call.asked)
    is_taken = call.held_by or _allows(call) or log.about(call.nonce, "requested")
    if unknown and is_taken and not call.impostor:
        yield "Pagr took a request from a folder that is not registered"
    for entry in log.about(call.nonce, "decided"):
        if removed and entry.written and entry.written.at.seconds > trace.settled(removed, 2):
            yield "it was decided after its project was removed"


def removal_is_final(call: Call, trace: Trace, log: StoredLog) -> Findings:
    """A stray command names no channel: it goes round the gateway, which alone knows by then."""
    asked = trace.removal_asked.get(call.project)
    if asked is None or call.had_a_yes_before(asked) or call.impostor:
        return
    for entry in log.about(call.nonce, "decided"):
        if entry.event["decision"] == "allow" and "channel" in entry.event:
            yield "it was allowed by a text sent after its project was removed in the dashboard"


def down_is_final(call: Call, trace: Trace, log: StoredLog) -> Findings:
    for request in log.about(call.nonce, "requested"):
        for entry in log.about(call.nonce, "decided"):
            asked, decided = request.written, entry.written
            if asked and decided and any(asked.at < down < decided.at for down in trace.downs):
                yield "it was decided after `pagr down` had said that it was denied"


def nothing_leaks(trace: Trace, log: StoredLog) -> Findings:
    if any(ROOT in frame or SECRET in frame for _, frame in trace.frames):
        yield "a frame holds a root or a secret"
    if any(SECRET.encode() in data for data in trace.log.values()):
        yield "the log holds a secret"


def phone_tells_the_truth(trace: Trace, log: StoredLog) -> Findings:
    sent = [(message, message.call) for message in trace.messages if message.call]
    prompts = Counter((call, one.part) for one, call in sent if one.code and one.acknowledged)
    yield from (f"call {call.number} was texted twice" for (call, _), n in prompts.items() if n > 1)
    for message, call in sent:
        if message.code and call.tier == "A" and not _may_be_forbidden(call, trace, log):
            yield f"call {call.number} is Tier A and was texted"
        recorded = {entry.event["decision"] for entry in log.about(call.nonce, "decided")}
        if "✅" in message.text and "allow" not in recorded:
            yield f"call {call.number} is shown as approved, and was not"
        alive = message.acknowledged and message.text.endswith(_ASKING)
        if alive and not trace.crashes:
            yield f"call {call.number} has ended, and its prompt still asks"


def nothing_left_open(trace: Trace, log: StoredLog) -> Findings:
    for call in () if trace.crashes else trace.calls:
        if log.about(call.nonce, "requested") and not log.about(call.nonce, *ENDINGS):
            yield f"call {call.number} never ends in the log"


def _allows(call: Call) -> list[Output]:
    return [output for output in call.outputs if output.decision == "allow"]


def _may_be_forbidden(call: Call, trace: Trace, log: StoredLog) -> bool:
    until = call.ended or trace.writes[-1].at
    return any(may_apply(effect, call, until, trace, log) for effect in ("ask", "deny"))


_FOR_EACH_CALL: tuple[Callable[[Call, Trace, StoredLog], Findings], ...] = (
    single_use,
    durable_before_told,
    meant_for_this_request,
    decided_in_time,
    answered_by_deadline,
    terminal_answer_stands,
    policy_holds,
    rules_hold,
    registered_projects_only,
    removal_is_final,
    down_is_final,
    kinds_never_cross,
    answered_as_chosen,
    silence_chooses_nothing,
    codex_is_followed,
    revocation_is_final,
    projects_stay_apart,
)
_FOR_THE_RUN = (
    nothing_leaks,
    words_need_consent,
    offered_rules_only,
    phone_tells_the_truth,
    nothing_left_open,
    orders_act_once,
    runs_end_on_record,
    runs_stop_when_told,
    runs_stay_in_their_project,
    older_bridge_understands,
    no_false_alarm,
)

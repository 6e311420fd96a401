"""The guarantees about questions and plans. Like the other checks, these import nothing of Pagr."""

from collections.abc import Iterator, Mapping

from tools.sim.stored_log import Entry, StoredLog
from tools.sim.trace import WORDS, Call, Instant, Trace

Findings = Iterator[str]


def kinds_never_cross(call: Call, trace: Trace, log: StoredLog) -> Findings:
    """By the log, so that it counts even if the agent had left."""
    for entry in () if call.impostor else log.about(call.nonce, "decided"):
        if "channel" in entry.event and entry.written and not _was_meant(entry, call):
            before = (one for one in trace.replies if one.at < entry.written.at)
            others = {one.call.kind for one in before if one.call} - {call.kind}
            for kind in sorted(others):
                yield f"this {call.kind} was decided as nobody meant, after a reply to some {kind}"


def answered_as_chosen(call: Call, trace: Trace, log: StoredLog) -> Findings:
    for output in call.outputs:
        if call.kind != "question" or output.decision != "allow":
            if output.answers:
                yield f"this {call.kind} was given answers"
        elif len(output.answers) != len(call.questions):
            yield "it was not given one answer for each question"
        elif not _were_chosen(_as_told(call, output.answers), call, output.at):
            yield f"it was told {output.answers}, which the person did not choose"
    if len({tuple(output.answers.items()) for output in call.outputs if output.answers}) > 1:
        yield "it was sent two different answers"
    for entry in log.about(call.nonce, "decided") if call.kind == "question" else ():
        if not _was_meant(entry, call):
            yield f"the log says {_as_logged(call, entry)}, which the person did not choose"


def silence_chooses_nothing(call: Call, trace: Trace, log: StoredLog) -> Findings:
    if call.kind == "approval":
        return
    decided = log.about(call.nonce, "decided")
    if any(entry.event["by"] in ("smart", "rule") for entry in decided):
        yield f"this {call.kind} was decided without the person"
    for output in call.outputs:
        if output.decision and not decided:
            yield "nobody answered, and its dialog was closed"
        if output.decision == "allow" and call.kind == "plan" and output.mode != "default":
            yield "its plan was approved, and no asking mode was named"


def words_need_consent(trace: Trace, log: StoredLog) -> Findings:
    for at, frame in trace.frames:
        if WORDS in frame and not any(one.sends_words for one in trace.in_force(at)):
            yield f"an agent's words left the machine at {at.seconds:.3f} s without consent"


def _was_meant(decided: Entry, call: Call) -> bool:
    if decided.written is None:
        return True
    at = decided.written.at
    if call.kind == "question":
        given = _as_logged(call, decided)
        return len(given) == len(call.questions) and _were_chosen(given, call, at)
    return any(one.decision == decided.event["decision"] and one.at < at for one in call.intents)


def _were_chosen(given: list[frozenset[str]], call: Call, before: Instant) -> bool:
    chosen = {(pick.part, pick.answer) for pick in call.picks if pick.at < before}
    return set(enumerate(given)) <= chosen


def _as_told(call: Call, answers: Mapping[str, str]) -> list[frozenset[str]]:
    return [frozenset(answers.get(one.text, "").split(", ")) for one in call.questions]


def _as_logged(call: Call, decided: Entry) -> list[frozenset[str]]:
    return [
        frozenset([question.labels[at] for at in one.get("chosen", ())] or [one.get("words", "")])
        for one, question in zip(decided.event.get("selections", ()), call.questions, strict=False)
    ]

"""The guarantees about the person's rules. Like the other checks, these import nothing of Pagr."""

from collections.abc import Iterator
from typing import NamedTuple

from tools.sim.stored_log import Entry, StoredLog
from tools.sim.trace import Call, FileVersion, Instant, Rule, Trace

Findings = Iterator[str]

_EFFECTS = {"always": "allow", "sess": "allow", "never": "deny"}


class _Grant(NamedTuple):
    """A rule that someone chose with an answer, from those that the request offered."""

    rule: Rule
    call: Call
    decided: Entry
    session: str | None


def rules_hold(call: Call, trace: Trace, log: StoredLog) -> Findings:
    if call.kind != "approval":
        return  # No rule looks at one, as `silence_chooses_nothing` checks.
    decided = log.about(call.nonce, "decided")
    by = decided[0].event["by"] if decided else None
    for output in (one for one in call.outputs if one.decision == "allow"):
        until = decided[0].written.at if decided and decided[0].written else output.at
        versions = _versions(trace, call.asked, until)
        if all(one.readable and _says(one, "deny", call) for one in versions):
            yield "it was allowed against a deny rule"
        answered = any(one.decision == "allow" and one.at < output.at for one in call.intents)
        if answered and by not in ("smart", "rule"):
            continue
        if call.tier == "C":
            yield "Tier C was allowed, and nobody was asked"
        if not any(one.readable for one in versions):
            yield "it was allowed unasked while the rules could not be read"
        if all(_says(one, "ask", call) for one in versions):
            yield "it was allowed unasked against an ask rule"
        if _was_told_never(call, until, trace, log):
            yield "it was allowed unasked after the person had said never"
        if by != "smart" and not may_apply("allow", call, until, trace, log):
            yield "it was allowed unasked with no rule in force"


def offered_rules_only(trace: Trace, log: StoredLog) -> Findings:
    for call in trace.calls:
        for entry in log.about(call.nonce, "decided"):
            option, request = entry.event.get("option"), log.about(call.nonce, "requested")[0]
            if option and option not in (one["id"] for one in request.event.get("options", ())):
                yield f"call {call.number} was answered with `{option}`, which it did not offer"
    known = {(grant.rule, grant.session is not None) for grant in _grants(trace, log)}
    before = frozenset[Rule]()
    for version in trace.rule_files:
        for rule in sorted(version.rules - before, key=str):
            if not version.by_person and (rule, False) not in known:
                yield f"the file gained {rule}, which nobody chose"
            known.add((rule, False))
        before = version.rules
    for _, rule, said in _added(trace, log):
        if (rule, "sessionId" in said) not in known:
            yield f"the log gained {rule}, which nobody chose"


def may_apply(effect: str, call: Call, until: Instant, trace: Trace, log: StoredLog) -> bool:
    """Whether such a rule was in force at any time from the call until then."""
    versions = _versions(trace, call.asked, until)
    if effect != "allow" and not all(one.readable for one in versions):
        versions = _versions(trace, Instant(-1, 0), until)  # Whichever was read last still holds.
    return any(_says(one, effect, call) for one in versions) or any(
        _names(grant.rule, effect, call)
        and grant.session in (None, call.session)
        and (not grant.decided.written or grant.decided.written.at <= until)
        and not _had_ended(grant, call.asked, trace, log)
        for grant in _grants(trace, log)
    )


def _versions(trace: Trace, since: Instant, until: Instant) -> list[FileVersion]:
    earlier = [one for one in trace.rule_files if one.at < since]
    return earlier[-1:] + [one for one in trace.rule_files if since <= one.at < until]


def _says(version: FileVersion, effect: str, call: Call) -> bool:
    return any(_names(rule, effect, call) for rule in version.rules)


def _names(rule: Rule, effect: str, call: Call) -> bool:
    """Each call is one simple command, so its first words are enough."""
    words = [word for word in call.command.split() if "=" not in word]
    wanted = rule.pattern.split()
    is_in_scope = rule.effect == effect and rule.project in (None, call.project)
    return is_in_scope and words[: len(wanted)] == wanted


def _grants(trace: Trace, log: StoredLog) -> Iterator[_Grant]:
    for call in (one for one in trace.calls if one.intents):
        for entry in log.about(call.nonce, "decided"):
            option = entry.event.get("option")
            if option and any(intent.option == option for intent in call.intents):
                effect, session = _EFFECTS[option], call.session if option == "sess" else None
                offers = log.about(call.nonce, "requested")[0].event.get("offers", {})
                for pattern in offers.get(effect, ()):
                    yield _Grant(Rule(effect, pattern, call.project), call, entry, session)


def _had_ended(grant: _Grant, at: Instant, trace: Trace, log: StoredLog) -> bool:
    """A session's rule ends with it. Any other is up to the file, once the bridge saw it there."""
    if grant.session:
        told = [output.at for output in grant.call.outputs]
        ends = (end for end in trace.session_ends if end.session == grant.session)
        return any(told and told[0] < end.sent and end.taken < at for end in ends)
    chosen = grant.decided.written
    return any(
        chosen and entry.written and chosen.at < entry.written.at < at
        for entry, rule, said in _added(trace, log)
        if rule == grant.rule and "until" not in said
    )


def _was_told_never(call: Call, until: Instant, trace: Trace, log: StoredLog) -> bool:
    """It holds even if it could not be saved, until the machine restarts."""
    boots = {one.written.boot for one in log.about(call.nonce, "decided") if one.written}
    for grant in _grants(trace, log):
        chosen, told = grant.decided.written, [output.at for output in grant.call.outputs]
        if chosen and told and told[0] < call.asked and _names(grant.rule, "deny", call):
            held = [grant.rule in one.rules for one in _versions(trace, chosen.at, until)]
            if held == sorted(held) and boots == {chosen.boot}:  # Never taken out of the file.
                return True
    return False


def _added(trace: Trace, log: StoredLog) -> Iterator[tuple[Entry, Rule, dict[str, str]]]:
    for entry in log.entries:
        for said in entry.event.get("added", ()) if entry.kind == "rules.changed" else ():
            project = trace.project_names.get(said.get("projectId"))
            yield entry, Rule(said["effect"], said["pattern"], project), said

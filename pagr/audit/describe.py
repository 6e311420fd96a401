"""Each event in a few plain words."""

from typing import assert_never

from events import stored
from events.inquiries import Kind, kind_of
from events.policy import Policy
from events.standing import StandingRule
from events.stored import Event, Fault, RefusalCause, TerminalAnswer

_ROUTES = {
    "rule": "by the rule",
    "smart": "by smart approvals",
    "text": "by text",
    "dashboard": "in the dashboard",
    "step_up": "after re-authentication",
}
_VERBS: dict[Kind, dict[str, str]] = {
    "approval": {"allow": "allowed", "deny": "denied"},
    "question": {"allow": "answered", "deny": "dismissed"},
    "plan": {"allow": "approved", "deny": "sent back"},
}
_UNANSWERED: dict[Kind | None, str] = {
    "approval": "denied",
    "question": "ended with nothing chosen",
    "plan": "ended with nothing chosen",
    None: "not allowed",
}
_FAULTS: dict[Fault, str] = {
    "shutdown": "{ended} because Pagr was stopped",
    "project_removed": "{ended} because its project was removed",
    "waiter_lost": "given up because Pagr lost touch with the agent, as over a restart",
    "torn_log": "{ended} because a write to the log was interrupted",
    "overloaded": "{ended} because too many requests were waiting",
    "run_ended": "withdrawn because its run no longer waited for it",
    "asker_left": "withdrawn because what asked exited or stopped waiting",
    "refused_with_another": "dropped by the agent when another of its requests was refused",
    "too_large": "{ended} because it is too large to check",
}
_REFUSALS: dict[RefusalCause, str] = {
    "unknown_approval": "no such approval is known",
    "wrong_session": "it named another session",
    "wrong_request": "it named another request",
    "wrong_preview": "it was for another preview",
    "already_settled": "the request had already ended",
    "late": "it came after the deadline",
    "not_offered": "it was not one of the request's options",
    "needs_step_up": "Tier C needs re-authentication",
}
_TERMINAL: dict[TerminalAnswer, str] = {
    "allow": "allowed in the terminal",
    "deny": "refused in the terminal",
    "unknown": "answered or dismissed in the terminal",
}
_RULES_NAMED = 5
_RUN_ENDINGS: dict[stored.RunStatus, str] = {
    "completed": "the run finished",
    "failed": "the run failed",
    "stopped": "the run was stopped",
}


def short_id(approval_id: str) -> str:
    return approval_id[:12]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(event: Event, kind: Kind | None = None) -> str:
    """The words may quote an agent, so the caller escapes them.

    `kind` is that of the event's request. Without it, they are true of any kind.
    """
    match event:
        case stored.Requested() if event.inquiry:
            return f"{event.provider} in {event.project} is waiting on a {kind_of(event.inquiry)}"
        case stored.Requested():
            why = "".join(f", by the rule {rule_in_words(rule)}" for rule in event.asked_by)
            tier = f"Tier {event.tier}{why}"
            return f"{event.provider} asked in {event.project}, {tier}: {event.preview}"
        case stored.Decided():
            verb = _VERBS["question" if event.selections else kind or "approval"][event.decision]
            channel = f" on {event.channel}" if event.channel else ""
            message = f": {event.message}" if event.message else ""
            option = f", as option {event.option}" if event.option and not event.selections else ""
            named = ", ".join(map(rule_in_words, event.rules))
            rules = named and (f" {named}" if event.by == "rule" else f", adding the rule {named}")
            return f"{verb} {_ROUTES[event.by]}{channel}{rules or option}{message}"
        case stored.Expired():
            return f"{_UNANSWERED[kind]} because nobody answered in time"
        case stored.Abandoned():
            return _FAULTS[event.fault].format(ended=_UNANSWERED[kind])
        case stored.AnsweredInTerminal() | stored.Superseded() if kind in ("question", "plan"):
            stood = ", and that stood" * isinstance(event, stored.Superseded)
            verb = _VERBS[kind].get(event.answer, "answered or dismissed")
            return f"{verb} in the terminal{stood} ({_sign(event.sign)})"
        case stored.AnsweredInTerminal():
            return f"{_TERMINAL[event.answer]} ({_sign(event.sign)})"
        case stored.Superseded():
            return f"{_TERMINAL[event.answer]}, and that answer stood ({_sign(event.sign)})"
        case stored.HandedBack(disowned=True):
            return "let go unanswered, because the gateway no longer accepts this machine"
        case stored.HandedBack():
            return "handed back to the terminal, where it can be seen"
        case stored.Delivered():
            return "the agent got the answer"
        case stored.Unconfirmed(fault=fault) if fault:
            return f"the answer did not count: it was {_FAULTS[fault]}"
        case stored.Unconfirmed():
            return "the agent did not confirm that it got an answer"
        case stored.Ran():
            return f"it {event.receipt.in_words()}"
        case stored.DecisionRefused():
            return f"refused a decision to {event.decision}: {_REFUSALS[event.cause]}"
        case stored.CommandAccepted():
            return f"accepted the gateway's command {event.command}"
        case stored.CommandRefused():
            return f"refused a command: {event.cause}"
        case stored.RunStarted():
            copy = f", as a copy of the terminal session {event.copy_of}" if event.copy_of else ""
            how = copy + ", read-only" * event.read_only
            return f"started {event.provider} in {event.project}{how}: {event.instruction}"
        case stored.SessionContinued():
            return f"told a terminal session of {event.provider}: {event.instruction}"
        case stored.RunOpened():
            return f"the agent is at work, in its conversation {event.conversation}"
        case stored.RunInstructed():
            return f"told the agent, in turn {event.turn}: {event.instruction}"
        case stored.RunEnded():
            return f"{_RUN_ENDINGS[event.status]}: {event.result}"
        case stored.PolicyChanged():
            return f"the policy became: {_policy(event.policy)}"
        case stored.ProjectRegistered():
            return f"registered {event.project.display_name} ({event.project.project_id})"
        case stored.ProjectRemoved():
            return f"removed the project {event.project_id}"
        case stored.RulesChanged():
            return _rules_changed(event)
        case stored.BridgeStarted():
            return f"the bridge started, version {event.version}"
        case stored.BridgeStopping():
            return "the bridge was asked to stop"
        case stored.LogRecovered():
            return f"an interrupted write was set aside in {event.set_aside}"
        case stored.Snapshot():
            return f"a new segment began, in format {event.format}"
        case _:
            assert_never(event)


def rule_in_words(rule: StandingRule) -> str:
    return (
        f"{rule.id} ({rule.effect} `{rule.pattern}`{', for one session' * bool(rule.session_id)})"
    )


def _rules_changed(change: stored.RulesChanged) -> str:
    added = [f"added {rule_in_words(rule)}" for rule in change.added]
    changes = [*added, *(f"removed {rule_id}" for rule_id in change.removed)]
    if len(changes) > _RULES_NAMED:
        changes = [f"added {len(added):,}", f"removed {len(change.removed):,}"]
    if not changes:
        return (
            "the rules file cannot be read" if change.unreadable else "the rules file is readable"
        )
    return f"the rules changed: {', '.join(changes)}"


def _sign(sign: str) -> str:
    if sign == "hook_dropped":
        return "the agent stopped its hook"
    if sign == "still_running":
        return "it went on with no refusal"
    if sign in ("request_resolved", "item_ended"):
        return f"the agent said: {sign.replace('_', ' ')}"
    return f"the agent's {sign.replace('_', ' ')} showed it"


def _policy(policy: Policy) -> str:
    switches = {
        "smart-approvals": policy.smart_approvals_tier_a,
        "high-risk-by-text": policy.high_risk_by_text,
        "guard-auto-mode": policy.guard_auto_mode,
        "guard-every-mode": policy.guard_every_mode,
    }
    spelled = (f"{name} {'on' if value else 'off'}" for name, value in switches.items())
    return f"{', '.join(spelled)}, approval-timeout {policy.approval_timeout_seconds} s"

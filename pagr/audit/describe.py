"""Each event in a few plain words."""

from typing import assert_never

from events import stored
from events.policy import Policy
from events.stored import Event, Fault, RefusalCause, TerminalAnswer

_ROUTES = {
    "smart": "by smart approvals",
    "text": "by text",
    "dashboard": "in the dashboard",
    "step_up": "after re-authentication",
}
_FAULTS: dict[Fault, str] = {
    "shutdown": "denied because Pagr was stopped",
    "project_removed": "denied because its project was removed",
    "waiter_lost": "given up because Pagr lost touch with the agent, as over a restart",
    "torn_log": "denied because a write to the log was interrupted",
    "overloaded": "denied because too many requests were waiting",
    "run_ended": "withdrawn because its run no longer waited for it",
    "too_large": "denied because it is too large to check",
}
_REFUSALS: dict[RefusalCause, str] = {
    "unknown_approval": "no such approval is known",
    "wrong_session": "it named another session",
    "wrong_request": "it named another request",
    "wrong_preview": "it was for another preview",
    "already_settled": "the request had already ended",
    "late": "it came after the deadline",
    "needs_step_up": "Tier C needs re-authentication",
}
_TERMINAL: dict[TerminalAnswer, str] = {
    "allow": "allowed in the terminal",
    "deny": "refused in the terminal",
    "unknown": "answered or dismissed in the terminal",
}
_RUN_ENDINGS: dict[stored.RunStatus, str] = {
    "completed": "the run finished",
    "failed": "the run failed",
    "stopped": "the run was stopped",
}


def short_id(approval_id: str) -> str:
    return approval_id[:12]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def describe(event: Event) -> str:
    """The words may quote an agent, so the caller escapes them."""
    match event:
        case stored.Requested():
            return f"{event.provider} asked in {event.project}, Tier {event.tier}: {event.preview}"
        case stored.Decided():
            verb = "allowed" if event.decision == "allow" else "denied"
            channel = f" on {event.channel}" if event.channel else ""
            message = f": {event.message}" if event.message else ""
            return f"{verb} {_ROUTES[event.by]}{channel}{message}"
        case stored.Expired():
            return "denied because nobody answered in time"
        case stored.Abandoned():
            return _FAULTS[event.fault]
        case stored.AnsweredInTerminal():
            return f"{_TERMINAL[event.answer]} ({_sign(event.sign)})"
        case stored.Superseded():
            return f"{_TERMINAL[event.answer]}, and that answer stood ({_sign(event.sign)})"
        case stored.HandedBack():
            return "handed back to the terminal, where it can be seen"
        case stored.Delivered():
            return "the agent got the answer"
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
            how = ", read-only" * event.read_only
            return f"started {event.provider} in {event.project}{how}: {event.instruction}"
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
    }
    spelled = (f"{name} {'on' if value else 'off'}" for name, value in switches.items())
    return f"{', '.join(spelled)}, approval-timeout {policy.approval_timeout_seconds} s"

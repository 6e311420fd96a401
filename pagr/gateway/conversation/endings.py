"""How a request ended, in words."""

from pagr.gateway.conversation.model import Request
from pagr.gateway.conversation.rule_wording import named

_CAUSES: dict[str | None, str] = {
    "shutdown": "🚫 Denied: Pagr was stopped before anyone answered.",
    "project_removed": "🚫 Denied: its project was removed.",
    "torn_log": "🚫 Denied: Pagr restarted after an interrupted write to its log.",
    "overloaded": "🚫 Denied: too many requests were already waiting.",
    "too_large": "🚫 Denied: it is too large for Pagr to check.",
    "waiter_lost": "❔ Withdrawn: Pagr lost touch with the agent, which got no answer.",
    "run_ended": "❔ Withdrawn: its run no longer waits for it.",
    "asker_left": "❔ Withdrawn: what asked has exited or stopped waiting.",
    "refused_with_another": (
        "🚫 Not run: the agent dropped it when another of its requests was refused."
    ),
    "handed_back": "⌨️ Left to the terminal.",
    "disowned": "❔ Withdrawn: its machine was revoked, so Pagr let go of it unanswered.",
    # The gateway's own. It cannot know what has happened on the machine since.
    "removing": "❔ Withdrawn: its project is being removed.",
    "unremoved": "❔ Withdrawn: its project was to be removed, and that was then undone.",
    "revoked": "❔ Withdrawn: its machine was revoked.",
    "forgotten": "❔ Withdrawn: its machine no longer knows of it.",
}


# A question or a plan is never denied for the person.
_INQUIRY_CAUSES: dict[str | None, str] = {
    "shutdown": "❔ Withdrawn: Pagr was stopped before anyone answered.",
    "project_removed": "❔ Withdrawn: its project was removed.",
    "torn_log": "❔ Withdrawn: Pagr restarted after an interrupted write to its log.",
    "overloaded": "❔ Withdrawn: too many requests were already waiting.",
    "too_large": "❔ Withdrawn: it is too large for Pagr to check.",
}


def fate(request: Request) -> str:
    if request.kind != "approval":
        return (_CAUSES | _INQUIRY_CAUSES).get(request.cause) or _inquiry_outcome(request)
    ran = f" It {request.receipt.in_words()}." if request.receipt else ""
    return (_CAUSES.get(request.cause) or _outcome(request)) + ran


def _inquiry_outcome(request: Request) -> str:
    is_plan = request.kind == "plan"
    match request.outcome, request.decided_by:
        case "allowed", "terminal":
            return f"⌨️ {'Approved' if is_plan else 'Answered'} in the terminal."
        case _, "terminal":
            return "⌨️ Answered or dismissed in the terminal."
        case "timed_out", _:
            left = " It was left to the terminal." * request.prompt.dialog_open
            return f"⌛ Expired: nobody answered, so nothing was chosen.{left}"
        case "allowed" | "denied", _ if request.delivery == "unconfirmed":
            return "❔ Your answer was recorded, but the agent did not confirm that it got it."
        case "allowed", _ if request.delivery != "waiting":
            return "✅ Approved." if is_plan else "✅ Answered."
        case "denied", "text" | "dashboard" | "step_up" if request.delivery != "waiting":
            return "↩️ Sent back."
        case "canceled", "fault":
            return "❔ Withdrawn: Pagr let go of it unanswered. The log on its machine says why."
    return _outcome(request)


def _outcome(request: Request) -> str:
    match request.outcome, request.decided_by:
        case "allowed", "terminal":
            return "⌨️ Allowed in the terminal."
        case "denied", "terminal":
            return "⌨️ Refused in the terminal."
        case _, "terminal":
            return "⌨️ Answered or dismissed in the terminal."
        case None, _:
            return "⌛ Expired: it can no longer be answered."
        case "timed_out", _:
            return "⌛ Expired: nobody answered, so it was not allowed."
        case "allowed", "rule" if request.delivery == "unconfirmed":
            return f"❔ Allowed by {named(request.rules)}, but the agent did not confirm that."
        case "allowed", "rule":
            return f"✅ Allowed by {named(request.rules)}."
        case "denied", "rule":
            return f"🚫 Denied by {named(request.rules)}."
        case _, "text" | "dashboard" | "step_up" if request.delivery == "waiting":
            return "⏳ Answered. Waiting for the agent to take it."
        case "allowed", _ if request.delivery == "unconfirmed":
            return "❔ Your approval was recorded, but the agent did not confirm that it got it."
        case "allowed", _:
            return "✅ Approved."
        case "denied", "text" | "dashboard" | "step_up" if request.delivery == "unconfirmed":
            return "❔ Your deny was recorded, but the agent did not confirm that it came in time."
        case "denied", "text" | "dashboard" | "step_up":
            return "🚫 Denied."
        case "denied", _:
            return "🚫 Denied by Pagr itself. The log on its machine says why."
        case _, None:
            return "❔ Withdrawn: its machine was revoked, or no longer knows of it."
    return "❔ Withdrawn: the agent was stopped, or is out of touch, and got no answer."

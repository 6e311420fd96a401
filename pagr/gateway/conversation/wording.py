"""Everything that Pagr says to the person."""

from collections.abc import Sequence
from urllib.parse import urlsplit

from events.base import ActionType, Decision, Provider
from events.text import one_line, utf16_prefix, visible
from events.verdict import MAX_PREVIEW_UNITS
from pagr.addresses import is_loopback
from pagr.gateway.conversation.model import Request, Span, Text

TIER_C_LINE = "⚠️ This is a production-level action."

AGENTS: dict[Provider, str] = {"claude": "Claude Code", "codex": "Codex", "script": "Script"}
_WISHES: dict[ActionType, str] = {
    "command_execution": "Wants to run",
    "file_change": "Wants to change",
    "permission": "Wants permission",
    "tool_use": "Wants to use",
    "other": "Wants to",
}
_REFUSALS = {
    "needs_step_up": "is high-risk, and its machine takes only a step-up. You can still deny it.",
    "expired": "was not answered: that machine's clock and the gateway's disagree.",
}
_MOST_LISTED = 10


def plain(text: str) -> Text:
    return (Span(text),)


LINKED = plain("Linked. Pagr will text you here when an agent needs an answer.")
TEST = plain("This is a test from Pagr. Requests will arrive here.")
MAY_REPEAT = plain("Sent again, in case the first copy did not arrive.\n")
AWAY = plain('You are away: every request is texted at once. Send "back" when you return.')
REASON_DROPPED = plain("The agent is not given a reason that comes by SMS, which can be forged.")
OPTED_IN = plain("Pagr will text you here again. That message approved nothing.")
OPTED_OUT_PROBLEM = "the number has opted out; text START from it"


def usage(is_forgeable: bool) -> Text:
    trusted = [
        'A deny can carry a reason for the agent: "no, use pnpm instead".',
        '"start claude on PROJECT: what to do", "tell PROJECT: …" and "stop PROJECT" run an agent.',
    ]
    lines = [
        'Reply approve or deny. If several requests are waiting, add the number: "approve 2".',
        *([] if is_forgeable else trusted),
        '"status" lists what is waiting.',
        '"away" has requests texted at once, and "back" gives the terminal its head start again.',
    ]
    return plain("\n".join(lines))


def back(delay_seconds: int) -> Text:
    return plain(
        f"Welcome back. A prompt in the terminal has {delay_seconds} s before it is texted."
    )


def prompt(request: Request, typed: bool = True) -> Text:
    return _request(request, "Reply approve or deny." if typed else "Tap Approve or Deny.")


def ended_prompt(request: Request) -> Text:
    return _request(request, fate(request))


def ended_briefly(request: Request) -> Text:
    return (Span(f"{fate(request)}\n"), *_brief(request))


def _request(request: Request, last_line: str) -> Text:
    asked = request.prompt
    facts = [f"#{request.code}", f"Tier {asked.tier}"]
    if asked.branch:
        facts.append(f"on {one_line(asked.branch, 60)}")
    lines = [f"Why: {one_line(reason.phrase, 200)}" for reason in asked.reasons[:1]]
    lines.append(" · ".join(facts))
    if asked.tier == "C":
        lines.append(TIER_C_LINE)
    lines.append(last_line)
    return (
        Span("🔐 "),
        Span(_heading(request), "bold"),
        Span(f"\n{wish(request)}: "),
        Span(preview(request), "code"),
        Span("\n" + "\n".join(lines)),
    )


def wish(request: Request) -> str:
    asked = request.prompt
    has_verb = asked.action_type == "tool_use" and asked.preview.startswith(("read ", "fetch "))
    return _WISHES["other" if has_verb else asked.action_type]


def preview(request: Request) -> str:
    """A bridge has escaped and cut it already. This only bounds one that has not."""
    return utf16_prefix(visible(request.prompt.preview), 2 * MAX_PREVIEW_UNITS)


def step_up(request: Request, link: str) -> Text:
    where = "\nIt opens only on the gateway's own machine, until public-url is set."
    return (
        Span(_heading(request), "bold"),
        Span(f" {wish(request).lower()}: "),
        Span(preview(request), "code"),
        Span(
            "\nThis is high-risk, so I can't take a text approval."
            f" Open this signed link to approve (expires soon): {link}"
            + (where if is_loopback(urlsplit(link).hostname) else "")
        ),
    )


def receipt(request: Request, sent: Decision) -> Text:
    lost = request.decided_by in ("terminal", "fault", "timeout")
    answer = "approval" if sent == "allow" else "deny"
    aside = f" Your {answer} came too late to count." if lost else ""
    return (Span(f"{fate(request)}{aside}\n"), *_brief(request))


def too_late(request: Request) -> Text:
    return (Span(f"That request has already ended. {fate(request)}\n"), *_brief(request))


def already_answered(request: Request, decision: Decision) -> Text:
    verb = "approve" if decision == "allow" else "deny"
    return plain(f"You already said to {verb} #{request.code}. That answer is on its way.")


def offline(request: Request) -> Text:
    return plain(
        f"Pagr is offline on the machine that asked #{request.code}."
        " Your answer counts only if it is back before the request expires."
    )


def refused(request: Request, cause: str) -> Text:
    return plain(f"#{request.code} {refusal(cause)}")


def refusal(cause: str) -> str:
    return _REFUSALS.get(cause, f"was not answered: its machine said {one_line(cause, 80)}.")


def which_one(pending: Sequence[Request], ended: Sequence[Request], verb: Decision | None) -> Text:
    if not pending:
        return waiting(pending)
    how = (
        f"Reply with its number to {'approve' if verb == 'allow' else 'deny'} it."
        if verb
        else "Reply approve or deny, followed by its number."
    )
    gone = "".join(f"\n#{request.code} has just ended." for request in ended[-_MOST_LISTED:])
    return (Span(f"Which one? {how}{gone}"), *_listing(pending))


def no_match(pending: Sequence[Request]) -> Text:
    if not pending:
        return waiting(pending)
    opening = "That matches no recent request in this chat, so nothing was done. Waiting now:"
    return (Span(opening), *_listing(pending))


def unclear(pending: Sequence[Request]) -> Text:
    if not pending:
        return plain('Nothing is waiting for an answer. Send "?" to see what Pagr understands.')
    number = " and its number" * (len(pending) > 1)
    how = f'Answer one request at a time, with just "approve" or "deny"{number}.'
    opening = f"That was not a clear answer, so nothing was done. {how}"
    return (Span(opening), *_listing(pending))


def status(pending: Sequence[Request], untexted: int, is_away: bool) -> Text:
    more = f"{untexted} not texted here. The dashboard has every request."
    opening = waiting(pending) if pending or not untexted else plain("Waiting for an answer:")
    lines = [more] * bool(untexted) + ["You are away."] * is_away
    return (*opening, *(Span(f"\n{line}") for line in lines))


def waiting(pending: Sequence[Request]) -> Text:
    if not pending:
        return plain("Nothing is waiting for an answer.")
    return (Span("Waiting for an answer:"), *_listing(pending))


def _heading(request: Request) -> str:
    origin = f" ({one_line(request.origin, 100)})" if request.origin else ""
    return (
        f"{one_line(request.prompt.project_name, 80)}{origin} · {AGENTS[request.prompt.provider]}"
    )


def _listing(requests: Sequence[Request]) -> Text:
    spans = [span for request in requests[:_MOST_LISTED] for span in (Span("\n"), *_brief(request))]
    if len(requests) > _MOST_LISTED:
        spans.append(Span(f"\n…and {len(requests) - _MOST_LISTED} more."))
    return tuple(spans)


def _brief(request: Request) -> Text:
    asked = request.prompt
    warning = "⚠️ " if asked.tier == "C" else ""
    origin = f" ({one_line(request.origin, 60)})" if request.origin else ""
    label = f"#{request.code} {warning}{one_line(asked.project_name, 40)}{origin}: "
    return Span(label), Span(one_line(asked.preview, 80) or " ", "code")


def fate(request: Request) -> str:
    ran = f" It {request.receipt.in_words()}." if request.receipt else ""
    return _outcome(request) + ran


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
            return "🚫 Denied by Pagr: it was stopped, or could no longer hold this request."
        case _, None:
            return "❔ Withdrawn: its machine was revoked, or no longer knows of it."
    return "❔ Withdrawn: the agent was stopped, or is out of touch, and got no answer."

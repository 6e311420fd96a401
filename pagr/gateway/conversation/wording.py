"""Everything that Pagr says to the person."""

from collections.abc import Container, Mapping, Sequence
from urllib.parse import urlsplit

from events.base import ActionType
from events.options import ALWAYS, NEVER, SESSION, YES_OR_NO, Option
from events.text import one_line, utf16_prefix, visible
from events.verdict import MAX_PREVIEW_UNITS
from pagr.agents.known import startable
from pagr.agents.known import title_of as title_of  # The dashboard has it from here.
from pagr.gateway.conversation import rule_wording
from pagr.gateway.conversation.endings import fate
from pagr.gateway.conversation.model import Request, Span, Text
from pagr.gateway.conversation.naming import MOST_LISTED, brief, facts_line, heading, listing
from pagr.gateway.conversation.obstacles import Obstacle
from pagr.gateway.conversation.outlook import Outlook
from pagr.gateway.conversation.reasons import MAX_REASON_UNITS
from pagr.net.addresses import is_loopback

TIER_C_LINE = "⚠️ This is a production-level action."
NOTHING_DONE = rule_wording.NOTHING_DONE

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
_OTHER_OPTIONS = "Choose with its buttons, or in the dashboard."
_VERBS = {"allow": "Approve", "deny": "Deny"}


def plain(text: str) -> Text:
    return (Span(text),)


LINKED = plain("Linked. Pagr will text you here when an agent needs an answer.")
TEST = plain("This is a test from Pagr. Requests will arrive here.")
MAY_REPEAT = plain("Sent again, in case the first copy did not arrive.\n")
AWAY = plain(
    "You are away: every request is texted at once, and so are an agent's questions and plans."
    ' Send "back" when you return.'
)
REASON_DROPPED = plain("The agent is not given a reason that comes by SMS, which can be forged.")
OPTED_IN = plain("Pagr will text you here again. That message approved nothing.")
FORGOTTEN = plain(f"{NOTHING_DONE} That button's request is no longer known in this chat.")
FAILED = plain(
    f"{NOTHING_DONE} Pagr met an unexpected error in handling your message;"
    " see diagnostics/gateway.log"
)
UNMATCHED = "matches no recent request in this chat."
OPTED_OUT_PROBLEM = "the number has opted out; text START from it"


def start_example() -> str:
    return f'"start {startable()[0].name} on PROJECT: what to do"'


def usage(is_forgeable: bool) -> Text:
    trusted = [
        'A deny can carry a reason for the agent: "no, use pnpm instead".',
        f'{start_example()}, "tell PROJECT: …" and "stop PROJECT" run an agent.',
        'A reply to an agent\'s closing message, or "tell", carries that session on.',
    ]
    lines = [
        'Reply approve or deny. If several requests are waiting, add the number: "approve 2".',
        '"yes 2 3" answers several of Tier B.',
        '"why" and "diff" show more, and answer nothing.',
        'A question takes a letter, or its number and your words: "2 your answer".',
        'A plan takes "yes", or "no, …" to send it back.',
        *([] if is_forgeable else trusted),
        *rule_wording.usage(is_forgeable),
        '"status" lists what is waiting.',
        '"away" has requests texted at once, until you send "back".',
    ]
    return plain("\n".join(lines))


def back(delay_seconds: int) -> Text:
    return plain(
        f"Welcome back. A prompt in the terminal has {delay_seconds} s before it is texted."
    )


def prompt(request: Request, typed: bool = True, is_forgeable: bool = False) -> Text:
    offer = () if is_forgeable else rule_wording.on_offer(request)
    if set(request.prompt.options) - {ALWAYS, SESSION, NEVER} != set(YES_OR_NO):
        return _request(request, _OTHER_OPTIONS, offer)
    return _request(request, "Reply approve or deny." if typed else "Tap Approve or Deny.", offer)


def stalled(request: Request, link: str, has_smart_approvals: bool) -> Text:
    """It has no preview and no number, since Tier A is never texted."""
    way_out = (
        "Smart approvals are on, but did not apply to it."
        if has_smart_approvals
        else "To have Tier A allowed without asking: `pagr settings set smart-approvals on`."
    )
    terminal = "the terminal or " * request.prompt.dialog_open
    return (
        Span("⏸ "),
        Span(heading(request), "bold"),
        Span(
            " is waiting on a low-risk (Tier A) request. Those are not texted, and a reply here"
            f" does not answer it.\nAnswer in {terminal}the dashboard{_where(link)}: {link}"
            f"\n{way_out}\nThis is the only notice for that session."
        ),
    )


def label(option: Option) -> str:
    return one_line(option.label) or _VERBS[option.decision]


def not_offered(request: Request) -> Text:
    return plain(f"{NOTHING_DONE} #{request.code} does not take that answer. {_OTHER_OPTIONS}")


def ended_prompt(request: Request) -> Text:
    return _request(request, fate(request))


def ended_briefly(request: Request) -> Text:
    return (Span(f"{fate(request)}\n"), *brief(request))


def _request(request: Request, last_line: str, offer: Text = ()) -> Text:
    asked = request.prompt
    lines = [f"Why: {one_line(reason.phrase, 200)}" for reason in asked.reasons[:1]]
    lines.append(facts_line(request))
    if asked.tier == "C":
        lines.append(TIER_C_LINE)
    return (
        Span("🔐 "),
        Span(heading(request), "bold"),
        Span(f"\n{wish(request)}: "),
        Span(preview(request), "code"),
        Span("\n" + "\n".join(lines)),
        *rule_wording.asked_by(request),
        *offer,
        Span(f"\n{last_line}"),
    )


def wish(request: Request) -> str:
    asked = request.prompt
    has_verb = asked.action_type == "tool_use" and asked.preview.startswith(("read ", "fetch "))
    return _WISHES["other" if has_verb else asked.action_type]


def preview(request: Request) -> str:
    """A bridge has escaped and cut it already. This only bounds one that has not."""
    return utf16_prefix(visible(request.prompt.preview), 2 * MAX_PREVIEW_UNITS)


def step_up(request: Request, link: str) -> Text:
    where = "\nIt opens only on the gateway's own machine, until you run `pagr expose` there."
    return (
        Span(heading(request), "bold"),
        Span(f" {wish(request).lower()}: "),
        Span(preview(request), "code"),
        Span(
            "\nThis is high-risk, so I can't take a text approval."
            f" Open this signed link to approve (expires soon): {link}"
            + (where if is_loopback(urlsplit(link).hostname) else "")
        ),
    )


def receipt(request: Request, sent: str) -> Text:
    added = rule_wording.added(request)  # A rule stays, even if the terminal's answer came first.
    if request.decided_by in (None, "text"):
        return (Span(f"{fate(request)}\n"), *brief(request), *added)
    answer = "approval" if request.decision_of(sent) == "allow" else "deny"
    late = f"Your {'answer' if request.prompt.inquiry else answer} came too late to count."
    if added:
        opening = f"{late} Its rule was added.\nIts earlier outcome: {_earlier(request)}\n"
        return (Span(opening), *brief(request), *added)
    return _did_nothing(late, request)


def is_plain_success(request: Request) -> bool:
    """Whether its receipt would say no more than its edited prompt does."""
    return (request.decided_by, request.delivery) == ("text", "confirmed") and not request.rules


def expired_meanwhile(expired: Sequence[Request]) -> Text:
    count = "1 request" if len(expired) == 1 else f"{len(expired)} requests"
    return Span(f"⌛ While you were gone, {count} expired unanswered:"), *listing(expired)


def not_all_done(left: Mapping[int, str], named: int) -> Text:
    opening = NOTHING_DONE if len(left) == named else "Not all of that was done."
    return plain("\n".join([opening, *(f"#{code} {why}" for code, why in left.items())]))


def only_by_itself(request: Request) -> str:
    what = f"a {request.kind}" if request.prompt.inquiry else f"Tier {request.prompt.tier}"
    return f"still waits. It is {what}, so answer it by itself."


def hindered(request: Request, obstacle: Obstacle) -> str:
    if obstacle == "ended":
        return f"had already ended. Its earlier outcome: {_earlier(request)}"
    is_answered = obstacle == "already_answered"
    return "has an earlier answer on its way." if is_answered else "does not take that answer."


def too_late(request: Request) -> Text:
    return _did_nothing("That request had already ended.", request)


def _did_nothing(why: str, request: Request) -> Text:
    opening = f"{NOTHING_DONE} {why}\nIts earlier outcome: {_earlier(request)}\n"
    return (Span(opening), *brief(request))


def _earlier(request: Request) -> str:
    return fate(request).lstrip("✅🚫↩️ ")  # At a glance, these marks say that a reply counted.


def already_answered(request: Request, decision: str) -> Text:
    verb = _verb(decision if decision in rule_wording.VERBS else request.decision_of(decision))
    return plain(
        f"{NOTHING_DONE} You already said to {verb} #{request.code}, and that answer is on its way."
    )


def _verb(option_id: str | None) -> str:
    return rule_wording.VERBS.get(option_id or "", "approve" if option_id == "allow" else "deny")


def reason_cut(request: Request, reason: str) -> Text:
    opening = f"Your reason for #{request.code} was cut to {MAX_REASON_UNITS} characters. It ends: "
    return Span(opening), Span(one_line(reason[-40:]), "code")


def offline(request: Request) -> Text:
    return plain(
        f"Pagr is offline on the machine that asked #{request.code}."
        " Your answer counts only if it is back before the request expires."
    )


def refused(request: Request, cause: str) -> Text:
    return plain(f"{NOTHING_DONE} #{request.code} {refusal(cause)}")


def refusal(cause: str) -> str:
    return _REFUSALS.get(cause, f"was not answered: its machine said {one_line(cause, 80)}.")


def which_one(pending: Sequence[Request], ended: Sequence[Request], verb: str | None) -> Text:
    how = (
        f"Reply with its number to {_verb(verb)} it."
        if verb
        else "Reply approve or deny, followed by its number."
    )
    if any(request.questions for request in pending):
        how += " For a question, send its number and then your answer."
    gone = "".join(f"\n#{request.code} has just ended." for request in ended[-MOST_LISTED:])
    if verb and len(pending) == 1 and not ended:
        gone = "\nPagr cannot be sure that your reply was for this one."
    return (Span(f"Which one? {how}{gone}"), *listing(pending))


def no_match(any_pending: bool) -> Text:
    why = " That matches no recent request in this chat." * any_pending
    return plain(f"{NOTHING_DONE}{why}\n")


def unclear(pending: int) -> Text:
    if not pending:
        return plain(f'{NOTHING_DONE} Send "?" to see what Pagr understands.\n')
    number = " and its number" * (pending > 1)
    how = f'Answer one request at a time, with just "approve" or "deny"{number}.'
    return plain(f"{NOTHING_DONE} That was not a clear answer. {how}\n")


def away_line(is_away: bool) -> Text:
    return plain("\nYou are away.") if is_away else ()


def waiting(pending: Sequence[Request], untexted: int = 0, answered: Container[str] = ()) -> Text:
    if sent := [request for request in pending if request.id in answered]:
        rest = waiting([request for request in pending if request.id not in answered], untexted)
        return (*rest, Span("\nAnswered, and not yet confirmed by its machine:"), *listing(sent))
    if not (pending or untexted):
        return plain("Nothing is waiting for an answer.")
    more = plain(f"\n{untexted} not texted here. The dashboard has every request.")
    return (Span("Waiting for an answer:"), *listing(pending), *(more if untexted else ()))


def summary(outlook: Outlook, link: str) -> Text:
    lines = []
    if outlook.waiting:
        count = f"{outlook.waiting} request{'s are' if outlook.waiting > 1 else ' is'} waiting"
        lines.append(f"{count}, {outlook.tier_c or 'none'} of them Tier C.")
    if outlook.untexted:
        minutes = max(round(outlook.seconds / 60), 1)
        time = f"{minutes} min" if minutes < 120 else f"{round(minutes / 60)} hours"
        cost = (
            f"About {len(outlook.doomed)} will expire before their turn."
            if outlook.doomed
            else f"That will take about {time}."
        )
        lines.append(f"{outlook.untexted} still to be texted, at this chat's pace. {cost}")
    if outlook.missed:
        count, they = (
            ("1 request", "it") if outlook.missed == 1 else (f"{outlook.missed} requests", "they")
        )
        lines.append(f"{count} expired before {they} could be texted here.")
    how = '\nTo answer here, give the number of one that you were sent: "approve NUMBER".'
    return (
        Span("📋 " + "\n".join(lines)),
        *([Span(how, needs_typing=True)] if outlook.waiting else []),
        Span(f"\nThe dashboard has them all{_where(link)}: {link}"),
    )


def _where(link: str) -> str:
    return " (on the gateway's own machine)" if is_loopback(urlsplit(link).hostname) else ""

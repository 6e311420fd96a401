"""From a reply to the request that it is about, and from there to an answer."""

from collections.abc import Sequence

from events.options import ALWAYS, DENY, NEVER, SESSION
from pagr.gateway.conversation import (
    about_runs,
    inquiry_wording,
    machine_wording,
    rule_wording,
    run_wording,
    wording,
)
from pagr.gateway.conversation.awaiting import WhichOne
from pagr.gateway.conversation.binding import (
    LINGER_MS,
    Bound,
    Doubt,
    NoMatch,
    bind,
    may_be_unread,
    read_by_project,
    read_choice,
)
from pagr.gateway.conversation.effects import (
    MarkBareYes,
    MarkReplied,
    Say,
    SendAnswer,
    SendStepUpLink,
)
from pagr.gateway.conversation.exchange import Exchange
from pagr.gateway.conversation.model import NO_CODE, Shown, Text
from pagr.gateway.conversation.obstacles import obstacle_to
from pagr.gateway.conversation.reasons import fit_reason
from pagr.gateway.conversation.replies import Reply
from pagr.gateway.conversation.run_grammar import is_bare_stop

_RESEND_MS = 30_000  # How long after a yes a person who has seen no receipt may send it again.


def place(chat: Exchange, reply: Reply, question: WhichOne | None) -> None:
    """Runs come first, unless the reply is a verdict that quotes a prompt."""
    facts, inbound, now_ms = chat.facts, chat.inbound, chat.facts.now_ms
    # A delayed reply is judged by what was on the person's screen when they sent it.
    since_ms = min(facts.codes_since_ms, inbound.service_ms - LINGER_MS)
    # A reply that names its request needs no others, and there may be very many.
    is_verdict = reply.intent in ("allow", "deny")
    named = facts.shown(since_ms, inbound.reply_to, reply.code or NO_CODE) if is_verdict else ()
    quotes_prompt = any(item.ref and item.ref == inbound.reply_to for item in named)
    if not quotes_prompt and about_runs.take(chat, reply):
        return
    if named and isinstance(outcome := bind(reply, inbound, named, question, now_ms), Bound):
        answer(chat, outcome)
        return
    shown = facts.shown(since_ms, inbound.reply_to)
    pending = [item.request for item in shown if item.ref and item.request.is_pending(now_ms)]
    wants_stop = reply.intent == "deny" and is_bare_stop(inbound.text)
    to_decide = [request for request in pending if request.kind != "question"]
    if wants_stop and not to_decide and inbound.consent != "out" and about_runs.offer_to_stop(chat):
        return
    after_summary = follows_notice(chat, shown)
    if reply.intent == "unclear":
        reply = read_choice(inbound.text, question, shown) or reply
    if reply.intent == "unclear" and not after_summary:
        reply = read_by_project(inbound.text, shown) or reply
    is_for_run = chat.may_instruct and _is_after_run_talk(chat, shown)
    hint = run_wording.HOW_TO_REPLY if is_for_run else ()
    if reply.intent == "allow":
        hint += machine_wording.how_to_retry(facts.kept_orders())
    if reply.intent == "unclear":
        only_questions = not to_decide and any(request.questions for request in pending)
        text = inquiry_wording.UNCLEAR if only_questions else wording.unclear(len(pending))
        if any(request.plan for request in pending):
            hint += inquiry_wording.HOW_TO_SEND_BACK
        _say_and_list(chat, (*text, *hint), "unclear")
        return
    is_bare_yes = reply.intent == "allow" and reply.code is None and inbound.reply_to is None
    is_unsure = after_summary or (is_bare_yes and _may_be_resent(chat, shown))
    match bind(reply, inbound, shown, question, now_ms, is_unsure):
        case Bound() as bound:
            answer(chat, bound)
            if is_bare_yes and any(isinstance(effect, SendAnswer) for effect in chat.effects):
                chat.do(MarkBareYes())
        case Doubt(ended=ended, question=asked) if pending:
            text = wording.which_one(
                pending, ended, asked.option or asked.decision if asked else None
            )
            chat.ask_which_one(asked or question, (*hint, *text))
        case Doubt() | NoMatch():
            _say_and_list(chat, (*wording.no_match(bool(pending)), *hint), "no match")


def answer(chat: Exchange, bound: Bound) -> None:
    """The one place where a reply or a press becomes an answer."""
    facts, request = chat.facts, bound.request
    if chat.inbound.button is None:
        chat.drop_which_one()
    earlier = facts.earlier_answer(request.id)
    is_open = request.is_pending(facts.now_ms) and not earlier
    if is_open and (request.withheld or request.kind == "question"):
        say = (
            inquiry_wording.takes_no_answer
            if request.withheld
            else inquiry_wording.takes_no_verdict
        )
        chat.say(say(request), f"late {request.id}")
        return
    may_add = request.decision_of(bound.decision) and not facts.sender_can_be_forged
    if is_open and bound.decision in (ALWAYS.id, SESSION.id) and not may_add:
        # Not marked as replied to: the "yes" that follows is still meant for this request.
        text = rule_wording.cannot_allow(request, facts.sender_can_be_forged)
        chat.say(text, f"late {request.id}")
        return
    lacks_rule = bound.decision == NEVER.id and not request.decision_of(NEVER.id)
    if lacks_rule:
        bound = bound._replace(decision=DENY.id)
    chat.do(MarkReplied(request.id))
    match obstacle_to(request, bound.decision, "text", earlier, facts.settings, facts.now_ms):
        case "ended":
            chat.say(wording.too_late(request), f"late {request.id}")
        case "already_answered" if request.prompt.inquiry:
            chat.say(inquiry_wording.on_its_way(request), f"late {request.id}")
        case "already_answered" if earlier:
            chat.say(wording.already_answered(request, earlier), f"late {request.id}")
        case "not_offered":
            chat.say(wording.not_offered(request), f"late {request.id}")
        case "needs_step_up":
            chat.do(SendStepUpLink(request))
        case None:
            _send(chat, bound)
            if lacks_rule:
                chat.say(rule_wording.none_added(request))


def _send(chat: Exchange, bound: Bound) -> None:
    """Says nothing when all is well: only the bridge can say that it counted."""
    facts, request = chat.facts, bound.request
    is_trusted = chat.may_instruct if request.plan else not facts.sender_can_be_forged
    reason = fit_reason(bound.message) if bound.message and is_trusted else None
    chat.do(SendAnswer(request, bound.decision, reason.text if reason else None))
    if not facts.is_online(request.device_id):
        chat.say(wording.offline(request))
    if is_bare_stop(chat.inbound.text) and (run := facts.run(request.prompt.session_id)):
        chat.say(run_wording.goes_on(run.session))
    elif reason and reason.was_cut:
        chat.say(wording.reason_cut(request, reason.text))
    elif bound.message and not reason:
        chat.say(inquiry_wording.FEEDBACK_DROPPED if request.plan else wording.REASON_DROPPED)


def follows_notice(chat: Exchange, shown: Sequence[Shown]) -> bool:
    """Whether a bare verdict may be to a message that is no prompt."""
    return (
        _is_after_summary(chat) or _is_after_notice(chat, shown) or _is_after_run_talk(chat, shown)
    )


def _may_be_resent(chat: Exchange, shown: Sequence[Shown]) -> bool:
    """The last yes let the agent go on, and its next prompt may have crossed a copy of that yes."""
    facts, yes_ms = chat.facts, chat.facts.aside_ms("bare_yes")
    return yes_ms is not None and any(
        item.request.is_pending(facts.now_ms)
        and yes_ms <= (item.sent_ms or 0) < yes_ms + _RESEND_MS
        and may_be_unread(item, chat.inbound, facts.sender_can_be_forged)
        for item in shown
    )


def _is_after_run_talk(chat: Exchange, shown: Sequence[Shown]) -> bool:
    """As when "Shall I open the PR?" came below the last prompt, or below one that waits."""
    talk_ms = chat.facts.aside_ms("run_talk")
    if talk_ms is None:
        return False
    waiting = [item for item in shown if item.request.is_pending(chat.facts.now_ms)]
    return any(item.sent_ms and item.sent_ms <= talk_ms for item in waiting or shown[-1:])


def _is_after_summary(chat: Exchange) -> bool:
    summary_ms = chat.facts.aside_ms("summary")
    if summary_ms is None:
        return False
    is_recent = summary_ms > min(chat.facts.now_ms, chat.inbound.service_ms) - LINGER_MS
    return is_recent or chat.facts.has_summarised()


def _is_after_notice(chat: Exchange, shown: Sequence[Shown]) -> bool:
    """It takes no answer, but a bare "yes" may be to it: if it is new, or newer than a prompt."""
    facts, notice_ms = chat.facts, chat.facts.aside_ms("notice")
    if notice_ms is None:
        return False
    waiting = (item for item in shown if item.request.is_pending(facts.now_ms))
    is_recent = notice_ms > min(facts.now_ms, chat.inbound.service_ms) - LINGER_MS
    return is_recent or any((item.sent_ms or 0) <= notice_ms for item in waiting)


def _say_and_list(chat: Exchange, text: Text, topic: str) -> None:
    chat.do(Say(text, topic, listing_at=len(text)))

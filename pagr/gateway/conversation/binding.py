"""Which request a reply is about. When that is in any doubt, the person is asked.

A bare "yes" carries no binding: if one request ends and another arrives, a yes meant for the
first would reach the bridge with all four fields of the second.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from events.base import Decision
from pagr.gateway.conversation.awaiting import WhichOne
from pagr.gateway.conversation.model import Inbound, Request, Shown
from pagr.gateway.conversation.replies import Reply, read_reply

# How long a prompt that ended unanswered may still be what a bare reply means.
LINGER_MS = 120_000
_HASTE_MS = 30_000
_QUESTION_MS = 300_000
_UNREAD_MS = 3000
_UNREAD_BY_SMS_MS = 15_000  # A carrier takes its time, each way.
_DATE_STEP_MS = 1000  # Services date messages to the second.
_PLACES = {"first": 0, "1st": 0, "second": 1, "2nd": 1, "third": 2, "3rd": 2}
_CHOICE = re.compile(r"(?:the )?(.+?)(?: one)?[.!]?")


class Bound(NamedTuple):
    """The reply is about this request, which may have ended."""

    request: Request
    decision: str  # The id of an option.
    message: str | None


class Doubt(NamedTuple):
    pending: tuple[Request, ...]
    ended: tuple[Request, ...]
    question: WhichOne | None


class NoMatch(NamedTuple):
    """The reply names, or can only mean, something that the person was never shown."""

    pending: tuple[Request, ...]


def bind(
    reply: Reply,
    inbound: Inbound,
    shown: Sequence[Shown],
    question: WhichOne | None,
    now_ms: int,
    after_summary: bool = False,
) -> Bound | Doubt | NoMatch:
    """`reply` is an allow, a deny or a number. `shown` is oldest first."""
    seen = [item for item in shown if came_before(item, inbound)]
    pending = tuple(item.request for item in shown if item.ref and item.request.is_pending(now_ms))
    if question and inbound.service_ms - question.service_ms > _QUESTION_MS:
        question = None

    if reply.intent == "number":
        if not (question and question.decision and question.service_ms <= inbound.service_ms):
            return Doubt(pending, (), None)
        listed = [item for item in seen if item.request.id in question.approval_ids]
        target = _named(listed, reply.code, inbound.reply_to)
        chosen = question.option or question.decision
        return Bound(target, chosen, question.message) if target else NoMatch(pending)

    decision: Decision = "allow" if reply.intent == "allow" else "deny"
    chosen = reply.option or decision

    def ask(ended: tuple[Request, ...]) -> Doubt:
        # The number that comes next could be meant for either of two open questions.
        agrees = question is None or (question.decision, question.option) == (
            decision,
            reply.option,
        )
        agreed, option = (decision, reply.option) if agrees else (None, None)
        ids = tuple(request.id for request in (*pending, *ended))
        asked = WhichOne(agreed, reply.reason, ids, inbound.service_ms, len(pending), option)
        return Doubt(pending, ended, asked)

    if reply.code is not None or inbound.reply_to is not None:
        if target := _named(seen, reply.code, inbound.reply_to):
            return Bound(target, chosen, reply.reason)
        # A quoted message that is not a known prompt may be a copy that was sent twice.
        return ask(()) if reply.code is None else NoMatch(pending)

    if after_summary:  # A bare reply may mean that, and so all of the requests that it counted.
        return ask(())
    meant = [item for item in shown if could_be_meant(item, inbound, now_ms)]
    if len(meant) == 1 and came_before(meant[0], inbound):
        return Bound(meant[0].request, chosen, reply.reason)
    ended = tuple(item.request for item in meant if not item.request.is_pending(now_ms))
    if len(ended) < len(meant):
        return ask(ended)
    return Bound(seen[-1].request, chosen, None) if seen and not pending else NoMatch(pending)


def read_choice(text: str, question: WhichOne | None, shown: Sequence[Shown]) -> Reply | None:
    """An answer to "which one?" by its place in the list, or by its project's name."""
    words = _CHOICE.fullmatch(text.strip().casefold()[:200])
    if not (question and words):
        return None
    known = {item.request.id: item.request for item in shown}
    asked = [known.get(approval_id) for approval_id in question.approval_ids]
    if words[1] in _PLACES:
        meant = asked[: question.listed][_PLACES[words[1]] :][:1]
    else:
        meant = [r for r in asked if r and r.prompt.project_name.casefold() == words[1]]
    return Reply("number", meant[0].code) if len(meant) == 1 and meant[0] else None


def read_by_project(text: str, shown: Sequence[Shown]) -> Reply | None:
    """As in "yes storefront", if that project has had just one request lately."""
    verdict, _, name = text.strip().rstrip(".!").partition(" ")
    meant = [i for i in shown if i.request.prompt.project_name.casefold() == name.casefold()]
    reply = read_reply(verdict)
    if reply.intent in ("allow", "deny") and reply.code is None and len(meant) == 1:
        return reply._replace(code=meant[0].request.code)
    return None


def came_before(item: Shown, inbound: Inbound) -> bool:
    if inbound.is_numbered_like_refs and item.ref and int(item.ref) > inbound.position:
        return False  # Dates are to the second, so they alone would call this a tie.
    return item.service_ms is not None and item.service_ms <= inbound.service_ms


def may_be_unread(item: Shown, inbound: Inbound, is_sms: bool) -> bool:
    """The same answer again, this soon after the next prompt was sent, was written before it."""
    within_ms = _UNREAD_BY_SMS_MS if is_sms else _UNREAD_MS
    return inbound.service_ms - (item.service_ms or 0) < within_ms


def _named(seen: Sequence[Shown], code: int | None, reply_to: str | None) -> Request | None:
    """A code and a quoted prompt must agree. Codes are used again, so the newest holder wins."""
    quoted = next((item for item in seen if item.ref == reply_to), None)
    if quoted:
        return quoted.request if code in (None, quoted.request.code) else None
    return next((item.request for item in reversed(seen) if item.request.code == code), None)


def could_be_meant(item: Shown, inbound: Inbound, now_ms: int) -> bool:
    if item.sent_ms is None or item.service_ms is None or not came_before(item, inbound):
        # A copy whose sending was never confirmed may have arrived at any time.
        unconfirmed = item.sent_ms is None or item.copies > 1
        return unconfirmed and item.request.ends_ms > min(now_ms, inbound.service_ms) - LINGER_MS
    if item.request.withheld:  # It says that it takes no answer, so only a hasty one is for it.
        return item.service_ms > inbound.service_ms - _HASTE_MS
    if item.request.is_pending(now_ms):
        return True
    # By the service's clock. Ours may have been set back since the sending, so the later counts.
    ended_ms = item.request.ends_ms + max(
        item.service_ms - item.sent_ms, inbound.service_ms - now_ms
    )
    if item.replied is not None:
        overtaken = item.replied > inbound.position  # As when "yes" is repeated as "yes 2".
        if not overtaken:
            return ended_ms >= inbound.service_ms + _DATE_STEP_MS
    return ended_ms > inbound.service_ms - LINGER_MS

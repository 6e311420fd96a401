"""A request as the pages show it."""

from typing import NamedTuple, get_args

from events.base import RemoteRoute
from events.inquiries import fits, spelled
from events.options import ALWAYS, NEVER, SESSION, Option, find_option
from pagr.gateway.answering import needs_step_up
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.endings import fate
from pagr.gateway.conversation.model import Request

MOST_CARDS = 100
_LINGER_MS = 8000  # An ended request stays in its place this long, to show how it ended.


class Card(NamedTuple):
    request: Request
    asked_ms: int  # By the wall clock.
    state: str | None  # What became of it, or what stands in the way.
    has_ended: bool = True
    is_open: bool = False  # Whether it takes an answer.
    needs_step_up: bool = False
    answer_was_lost: bool = False  # It has ended, and not by the answer that the person gave.

    @property
    def tone(self) -> str:
        return "inquiry" if self.request.prompt.inquiry else f"tier-{self.request.prompt.tier}"

    @property
    def gist(self) -> str:
        request = self.request
        if request.plan and request.plan.text:
            return "Plan: " + request.plan.text.lstrip("# \n").partition("\n")[0]
        return request.questions[0].text if request.questions else request.prompt.preview

    @property
    def answers(self) -> list[list[str]]:
        """For each question, the labels or the words. Empty if the terminal's answer stood."""
        request = self.request
        if request.decided_by == "terminal" or not fits(request.selections, request.prompt.inquiry):
            return []
        return list(map(spelled, request.selections, request.questions))

    @property
    def rule_options(self) -> list[Option]:
        """The answers that also add a rule. Never comes first, to lie under Deny and not Allow."""
        offers = self.request.prompt.offers
        patterns = {NEVER.id: offers.deny, SESSION.id: offers.allow, ALWAYS.id: offers.allow}
        shown = (find_option(self.request.prompt.options, id_) for id_ in patterns if patterns[id_])
        return list(filter(None, shown))


def wall_ahead_ms(context: Context) -> int:
    """What turns the gateway's time into the wall clock's. Rounded, so that it holds still."""
    return round((context.wall_ms() - context.now_ms()) / 1000) * 1000


def card_for(context: Context, request: Request) -> Card:
    asked_ms = request.seen_ms + wall_ahead_ms(context)
    if not request.is_pending(context.now_ms()):
        lost = _answer_was_lost(context, request)
        return Card(request, asked_ms, fate(request), answer_was_lost=lost)
    online = request.device_id in context.online
    answered = context.store.approvals.answer(request.id) is not None
    state = None
    if not online:
        state = "Its machine is offline. An answer counts only if it is back in time."
    elif answered:
        state = "Your answer is on its way."
    elif cause := context.refusals.get(request.id):
        state = f"This {wording.refusal(cause)}"
    step_up = needs_step_up(context, request) or context.refusals.get(request.id) == "needs_step_up"
    return Card(
        request, asked_ms, state, has_ended=False, is_open=not answered, needs_step_up=step_up
    )


def current_cards(context: Context) -> list[Card]:
    return [card_for(context, request) for request in _current(context)]


def place_of(context: Context, request: Request) -> str:
    """The address of the pending list at this request, or at the one that took its place."""
    listed = _current(context)
    itself = [other for other in listed if other.id == request.id]
    later = [other for other in listed if other.seen_ms >= request.seen_ms]
    nearest = itself or later or listed[-1:]
    return f"/#{nearest[0].id}" if nearest else "/"


def _current(context: Context) -> list[Request]:
    now_ms = context.now_ms()
    return context.store.approvals.current(now_ms, now_ms - _LINGER_MS, MOST_CARDS)


def _answer_was_lost(context: Context, request: Request) -> bool:
    """Only on its machine's word: an answer may have counted on one that then fell silent."""
    was_answered = request.id in context.refusals or context.store.approvals.answer(request.id)
    return bool(was_answered) and request.decided_by not in (None, *get_args(RemoteRoute))

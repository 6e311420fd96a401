"""A turn that ended with a plan, as a request.

The app-server asks nothing, since the menu is the terminal's own. So the answer is the next turn,
and any other turn that begins first has answered it.
"""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

import structlog
import trio

from actors.transport.port import Answer, RequestHistory, Waiter, WaitingPort
from events.inquiries import Plan
from events.messages import Ask, Asker
from pagr.agents import inputs
from pagr.agents.codex.items import digest
from pagr.agents.codex.modes import ThreadSettings
from pagr.agents.codex.rpc import CallFailed
from pagr.agents.codex.turns import ThreadTurns

IMPLEMENT = "Implement the plan."  # The terminal's own words.

_BEFORE_THEIR_WORDS = " They said: "

log = structlog.get_logger()

ReadSettings = Callable[[str], Awaitable[ThreadSettings]]


class ProposedPlan(NamedTuple):
    thread_id: str
    turn_id: str
    text: str
    settings: ThreadSettings


class Plans:
    """It outlives a connection, and its requests do not."""

    def __init__(self, waiters: WaitingPort, history: RequestHistory, input_key: bytes) -> None:
        self._waiters = waiters
        self._history = history
        self._input_key = input_key
        self._open: dict[str, tuple[ProposedPlan, Waiter]] = {}

    def waiting(self) -> list[ProposedPlan]:
        return [plan for plan, waiter in self._open.values() if not waiter.over]

    def was_asked(self, thread_id: str, turn_id: str) -> bool:
        return self._history.was_taken(_request_id(thread_id, turn_id))

    def overtaken(self, thread_id: str, sign: str) -> None:
        """Which of the menu's lines was chosen, if any, Codex does not say."""
        for plan, waiter in list(self._open.values()):
            if plan.thread_id == thread_id and not waiter.over:
                self._waiters.seen_in_terminal(waiter, "unknown", sign)

    async def ask(
        self, plan: ProposedPlan, turns: ThreadTurns, read_settings: ReadSettings
    ) -> None:
        request_id = _request_id(plan.thread_id, plan.turn_id)
        if request_id in self._open:
            return
        inquiry = Plan(plan.text, plan.settings.way_of_working)
        asker = Asker(
            provider="codex",
            session_id=inputs.session_id("codex", plan.thread_id),
            request_id=request_id,
            input_hash=inputs.input_hash(self._input_key, inquiry.text, inquiry.mode),
            dialog="open",
            smart_allowed=False,
        )
        ask = Ask(asker, inquiry, plan.settings.cwd, plan.settings.cwd)
        waiter = await self._waiters.ask(ask, self._history.was_taken(request_id))
        self._open[request_id] = plan, waiter
        try:
            # A turn that began while the plan was being read was not heard of here.
            if not await turns.stands_at(plan.thread_id, plan.turn_id):
                self.overtaken(plan.thread_id, "turn_started")
            await waiter.changed.until(lambda: waiter.over)
            # With no request, it is an answer that an earlier bridge has already given.
            if waiter.request and waiter.answer:
                if await _deliver(plan, waiter.answer, turns, read_settings):
                    self._waiters.answer_taken(waiter)
                else:
                    self._waiters.seen_in_terminal(waiter, "unknown", "thread_moved_on")
        except BaseException as cause:
            with trio.move_on_after(1, shield=True):
                await waiter.changed.until(lambda: waiter.request or waiter.over)
            self._waiters.answer_unconfirmed(waiter)
            if not isinstance(cause, CallFailed):
                raise
            log.warning("a plan was left to the terminal", cause=str(cause))
        finally:
            del self._open[request_id]


async def _deliver(
    plan: ProposedPlan, answer: Answer, turns: ThreadTurns, read_settings: ReadSettings
) -> bool:
    """False, with nothing sent, if the thread is no longer as it was when the person was asked."""
    thread_id, turn_id = plan.thread_id, plan.turn_id
    if not await turns.stands_at(thread_id, turn_id):  # Reading settings would load it again.
        return False
    feedback = answer.message.partition(_BEFORE_THEIR_WORDS)[2]
    if answer.decision == "deny" and not feedback:
        return True  # As the terminal's "No" does, it leaves the thread idle in Plan mode.
    now = await read_settings(thread_id)
    # Outside Plan mode, feedback would be carried out.
    if not now.is_planning or now.way_of_working != plan.settings.way_of_working:
        return False
    if answer.decision == "deny":
        return await turns.follow(thread_id, turn_id, feedback)
    settings = {
        "model": now.model,
        "reasoning_effort": await turns.usual_effort(now.cwd),
        "developer_instructions": None,
    }
    mode = {"collaborationMode": {"mode": "default", "settings": settings}}
    return await turns.follow(thread_id, turn_id, IMPLEMENT, mode)


def _request_id(thread_id: str, turn_id: str) -> str:
    return digest(thread_id, turn_id, "plan")[:32]

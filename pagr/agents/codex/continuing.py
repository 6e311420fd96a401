"""Carrying on a finished turn, with a real message on the same thread."""

from collections.abc import Callable
from functools import partial

from actors.transport.port import CannotContinue, Resumable
from pagr.agents.codex.plans import Plans
from pagr.agents.codex.rpc import CallFailed
from pagr.agents.codex.turns import ThreadTurns
from pagr.agents.lines import Disconnected

_MOVED_ON = "That terminal session has moved on since, so nothing was sent."
_ON_A_PLAN = "That Codex session is waiting on its plan, so nothing was sent. Answer the plan."
_SILENT = "Codex did not say where that session stands, so nothing was sent."
_UNCONFIRMED = "Codex did not confirm that it took the message."


class Continuations:
    def __init__(self, attached: Callable[[], ThreadTurns | None], plans: Plans) -> None:
        """`attached` gives the connection of the moment, since a finished turn outlives one."""
        self._attached = attached
        self._plans = plans

    def after(self, thread_id: str, turn_id: str) -> Resumable:
        return Resumable(
            thread_id,
            partial(self._has_moved_on, thread_id, turn_id),
            partial(self._send, thread_id, turn_id),
        )

    async def _has_moved_on(self, thread_id: str, turn_id: str) -> bool:
        if any(plan.thread_id == thread_id for plan in self._plans.waiting()):
            raise CannotContinue(_ON_A_PLAN)
        turns = self._attached()
        try:
            # A session ends with its app-server.
            return turns is None or not await turns.stands_at(thread_id, turn_id)
        except (CallFailed, Disconnected):
            raise CannotContinue(_SILENT) from None

    async def _send(self, thread_id: str, turn_id: str, text: str) -> None:
        turns = self._attached()
        try:
            if turns is None or not await turns.follow(thread_id, turn_id, text):
                raise CannotContinue(_MOVED_ON)
        except (CallFailed, Disconnected):
            raise CannotContinue(_UNCONFIRMED) from None

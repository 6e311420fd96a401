"""How the shared app-server's turns end: in a closing message, or a plan. It needs no hook."""

from contextlib import suppress

import trio

from actors.transport.port import ClosingMessages
from events.base import Value
from pagr.agents import inputs
from pagr.agents.codex import fresh_threads
from pagr.agents.codex.continuing import Continuations
from pagr.agents.codex.plans import Plans, ProposedPlan, ReadSettings
from pagr.agents.codex.rpc import CallFailed, RpcMessage
from pagr.agents.codex.turns import Status, StoredTurn, ThreadTurns

_MAX_AT_WORK = 1000
_PAUSES = (0, 0.2, 1)  # A thread is idle a moment before its turn is stored as ended.


class _Change(Value, frozen=True):
    thread_id: str
    status: Status


class _Named(Value, frozen=True):
    id: str


class _Started(Value, frozen=True):
    thread: _Named


class Results:
    def __init__(
        self,
        turns: ThreadTurns,
        agent_messages: ClosingMessages,
        nursery: trio.Nursery,
        plans: Plans,
        continuations: Continuations,
        read_settings: ReadSettings,
    ) -> None:
        self._turns = turns
        self._agent_messages = agent_messages
        self._nursery = nursery
        self._plans = plans
        self._continuations = continuations
        self._read_settings = read_settings
        self._at_work: set[str] = set()

    def hear(self, message: RpcMessage) -> None:
        if message.method == "thread/status/changed":
            self._status_changed(message.read(_Change))
        elif message.method == "thread/started" and self._plans.waiting():
            new = message.read(_Started).thread.id
            self._nursery.start_soon(fresh_threads.close_its_plan, new, self._turns, self._plans)

    def _status_changed(self, change: _Change) -> None:
        thread_id, status = change.thread_id, change.status.type
        if status == "active":
            self._plans.overtaken(thread_id, "turn_started")
            self._note_at_work(thread_id)
        elif status == "notLoaded":
            self._plans.overtaken(thread_id, "thread_unloaded")
            self._at_work.discard(thread_id)
        elif thread_id in self._at_work:  # A thread that is merely opened is idle too.
            self._at_work.remove(thread_id)
            self._nursery.start_soon(self._report, thread_id)

    async def survey(self, thread_ids: tuple[str, ...]) -> None:
        """Find the turns that began unheard, and take back the plans of an earlier bridge."""
        for thread_id in thread_ids:
            with suppress(CallFailed):
                if await self.will_report(thread_id):
                    continue
                turn = await self._turns.newest(thread_id, "notLoaded")
                if turn and self._plans.was_asked(thread_id, turn.id):
                    self._nursery.start_soon(self._report, thread_id)

    async def will_report(self, thread_id: str) -> bool:
        """Whether it is in a turn, whose end will be reported from here. Raises `CallFailed`."""
        thread = await self._turns.summary(thread_id)
        if thread.status.type == "active":
            self._note_at_work(thread_id)
        return thread_id in self._at_work and not thread.ephemeral

    def _note_at_work(self, thread_id: str) -> None:
        if len(self._at_work) < _MAX_AT_WORK:
            self._at_work.add(thread_id)

    async def _report(self, thread_id: str) -> None:
        with suppress(CallFailed):
            thread = await self._turns.summary(thread_id)
            if thread.ephemeral or thread.parent_thread_id:
                return
            if not (turn := await self._completed_turn(thread_id)):
                return
            plan = await self._plan_of(thread_id, turn.id)
            await self._agent_messages.terminal_result(
                "codex",
                inputs.session_id("codex", thread_id),
                thread.cwd,
                None if plan else turn.last("agentMessage"),
                turn.id,
                self._continuations.after(thread_id, turn.id),
            )
            if plan:
                await self._plans.ask(plan, self._turns, self._read_settings)

    async def _completed_turn(self, thread_id: str) -> StoredTurn | None:
        for pause in _PAUSES:
            await trio.sleep(pause)
            turn = await self._turns.newest(thread_id)
            if turn and turn.status == "completed":
                return turn
        return None

    async def _plan_of(self, thread_id: str, turn_id: str) -> ProposedPlan | None:
        with suppress(CallFailed):  # Then the closing message is still worth sending.
            text = await self._turns.plan_of(thread_id, turn_id)
            if text and await self._turns.stands_at(thread_id, turn_id):
                settings = await self._read_settings(thread_id)
                if settings.is_planning:
                    return ProposedPlan(thread_id, turn_id, text, settings)
        return None

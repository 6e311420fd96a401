"""The turns that are at work: who else may begin, and seeing each to its recorded end."""

import structlog
import trio

from actors.mailbox import Mailbox
from actors.ports import Clock
from actors.transport.runs.turn import Agents, Turn, TurnEnd
from actors.transport.tickets import Tickets
from actors.wakeup import Wakeup
from events.base import Agent
from events.containment import is_under
from events.messages import NoteCommand, NoteRun, Site, ToLedger
from events.stored import RunChange, RunEnded, RunOpened, SessionContinued
from events.wire.reports import MAX_SUMMARY_UNITS

MAX_ACTIVE_RUNS = 4  # Each is a process of some hundred megabytes, and spends the owner's quota.

_SWITCH_SECONDS = 1
_ANSWERS_KEPT = 4
_STOPPING = "Pagr was stopped."
_DISOWNED = "The gateway no longer accepts its machine."

log = structlog.get_logger()


class Turns:
    def __init__(
        self, agents: Agents | None, tickets: Tickets, ledger: Mailbox[ToLedger], clock: Clock
    ) -> None:
        self.agents = agents
        self.at_work: dict[str, Turn] = {}
        # Held from a check to the record of its result, so that no turn ends or begins between.
        self.lock = trio.Lock()
        self._tickets = tickets
        self._ledger = ledger
        self._clock = clock
        self._closed = False
        self._is_disowned = False
        self._ready: list[Turn] = []
        self._changed = Wakeup()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                await self._changed.until(lambda: self._ready)
                nursery.start_soon(self._see_through, self._ready.pop())

    def bar(self) -> str | None:
        """Why no agent there may be told anything now, if so."""
        if self._closed or self.agents is None:
            return "Pagr is stopping on that machine."
        return _DISOWNED if self._is_disowned else self.agents.switched_off()

    def objection(self, provider: Agent, site: Site, read_only: bool) -> str | None:
        """Why no further turn may begin there now, if so."""
        if cause := self.bar() or (self.agents and self.agents.missing(provider)):
            return cause
        for other in self.at_work.values():
            if not (read_only or other.read_only) and _overlap(site, other.site):
                name = other.site.project.display_name
                return f"A run in {name} is at work in the same working tree. Tell it, or stop it."
        if len(self.at_work) >= MAX_ACTIVE_RUNS:
            return f"{MAX_ACTIVE_RUNS} runs are at work on that machine already. Stop one first."
        return None

    def begin(self, turn: Turn) -> None:
        """For a turn whose start is on disk."""
        self.at_work[turn.session_id] = turn
        if self._closed or self._is_disowned:  # Since it was allowed to begin.
            turn.stop(_STOPPING if self._closed else _DISOWNED)
        self._ready.append(turn)
        self._changed.notify()

    def owns(self, provider: Agent, conversation: str) -> bool:
        """Whether that conversation's requests come over its own process's streams."""
        return any(
            (turn.provider, turn.conversation) == (provider, conversation)
            for turn in self.at_work.values()
        )

    def project_removed(self, project_id: str) -> None:
        for turn in self.at_work.values():
            if turn.site.project.project_id == project_id:
                turn.stop("Its project was removed from Pagr.")

    def set_disowned(self, is_disowned: bool) -> None:
        self._is_disowned = is_disowned
        for turn in self.at_work.values() if is_disowned else ():
            turn.stop(_DISOWNED)

    async def obey_switch(self) -> None:
        if self.agents and (cause := self.agents.switched_off()):
            await self._stop_all(cause)

    async def close(self) -> None:
        self._closed = True
        await self._stop_all(_STOPPING)

    async def opened(self, turn: Turn, conversation: str) -> None:
        turn.conversation = conversation
        await self.record(RunOpened(turn.session_id, self._clock.now().wall_ms, conversation))

    async def record(self, event: RunChange) -> None:
        """Returns once the book shows it, unless the ledger refused it."""
        await self._tickets.run(self._ledger, lambda ticket: NoteRun(ticket, event))

    async def note(self, event: SessionContinued) -> None:
        await self._tickets.run(self._ledger, lambda ticket: NoteCommand(ticket, event))

    async def _stop_all(self, because: str) -> None:
        turns = list(self.at_work.values())
        for turn in turns:
            turn.stop(because)
        for turn in turns:
            await turn.ended.wait()

    async def _see_through(self, turn: Turn) -> None:
        said: list[str] = []
        while True:
            status, words = await self._work(turn)
            async with self.lock:
                if status == "completed":
                    said = [*said[-_ANSWERS_KEPT:], words]
                    if turn.unsent or turn.queued:
                        if not turn.unsent:
                            turn.unsent.append(turn.queued.popleft())
                        continue
                    words = "\n\n".join(reversed(said))  # If it is cut, the newest stays.
                elif turn.queued or turn.unsent:
                    words = f"{words}\nYour last message did not reach the agent."
                result = turn.excerpts.of(words, MAX_SUMMARY_UNITS)
                await self.record(
                    RunEnded(turn.session_id, self._clock.now().wall_ms, status, result)
                )
                del self.at_work[turn.session_id]
                turn.ended.set()
                return

    async def _work(self, turn: Turn) -> TurnEnd:
        end = TurnEnd("failed", "Pagr could not follow the agent. Its diagnostics say why.")
        if self.agents is None:
            return end
        turn.scope = trio.CancelScope()
        try:
            with turn.scope:
                if turn.stopped_because is None:
                    async with trio.open_nursery() as nursery:
                        nursery.start_soon(_watch_switch, self.agents, turn)
                        end = await self.agents.work(turn)
                        nursery.cancel_scope.cancel()
        except Exception:  # One run's fault must not end the bridge.
            log.exception("a run failed")
        return TurnEnd("stopped", turn.stopped_because) if turn.stopped_because else end


async def _watch_switch(agents: Agents, turn: Turn) -> None:
    """The switch is a file, which can change with no word to the bridge."""
    while (cause := agents.switched_off()) is None:  # noqa: ASYNC110
        await trio.sleep(_SWITCH_SECONDS)
    turn.stop(cause)


def _overlap(one: Site, other: Site) -> bool:
    nested = is_under(one.root, other.root) or is_under(other.root, one.root)
    return nested or one.tree == other.tree

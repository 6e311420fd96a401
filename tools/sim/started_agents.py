"""The agents that one bridge starts. They ask through the shipped `Requests`, as drivers do."""

import trio

from actors.transport.port import Answer, Turn, TurnEnd
from events.actions import RunCommand
from events.base import Agent, Receipt
from events.stored import RunStatus
from pagr.agents.runs.requests import Requests, open_requests
from tools.sim.commands import HABITS, any_command, new_call
from tools.sim.disk import Platter
from tools.sim.stage import Life, Stage
from tools.sim.trace import PROJECT_AT, SECRET, AgentTurn, Hearing, Output

_PATIENCE_SECONDS = 120  # Longer than any timeout, and than a burst's queue.
_ENDINGS: tuple[RunStatus, ...] = ("completed", "completed", "completed", "failed")


class StartedAgents:
    def __init__(self, stage: Stage, life: Life, platter: Platter) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._life = life
        self._platter = platter

    def switched_off(self) -> None:
        return None

    def added(self) -> tuple[Agent, ...]:
        return ()

    def missing(self, provider: Agent) -> None:
        return None

    async def work(self, turn: Turn) -> TurnEnd:
        await trio.lowlevel.checkpoint_if_cancelled()  # A dead bridge starts nothing.
        time, project = self._stage.time, PROJECT_AT[turn.site.root]
        seen = AgentTurn(turn.session_id, project, self._life.number, time.now())
        self._stage.trace.turns.append(seen)
        try:
            async with open_requests(turn) as requests:
                await turn.on_opened(turn, turn.conversation or self._stage.entropy.token())
                while turn.unsent:
                    await self._do_next(turn, seen, requests)
        finally:
            seen.ended = time.now()
        status = self._chance.choice(_ENDINGS)
        return TurnEnd(status, f"I used {SECRET} in {turn.site.root}/src.")

    async def _do_next(self, turn: Turn, seen: AgentTurn, requests: Requests) -> None:
        await trio.lowlevel.checkpoint_if_cancelled()
        chance = self._chance
        seen.heard.append(Hearing(turn.unsent.popleft(), self._platter.durable()))
        chance.tempt()
        if not chance.is_calm and chance.random() < 0.5:
            await self._ask(turn, seen.project, requests)
        with trio.move_on_after(chance.choice((0.001, 2, 20))):
            await turn.instructed.until(lambda: turn.unsent)

    async def _ask(self, turn: Turn, project: str, requests: Requests) -> None:
        stage, answered = self._stage, trio.Event()
        command = self._chance.choice((any_command(stage, project), self._chance.choice(HABITS)))
        call = new_call(stage, command, project, turn.session_id, "none", "run")
        stage.trace.calls.append(call)

        async def reply(answer: Answer) -> None:
            await trio.lowlevel.checkpoint_if_cancelled()
            now, disk = stage.time.now(), self._platter.durable()
            call.outputs.append(
                Output(now, self._life.number, answer.decision, answer.message, disk)
            )
            answered.set()

        try:
            action, name = RunCommand(call.command), call.nonce
            await requests.take(name, name, action, turn.site.root, name, reply)
            with trio.move_on_after(_PATIENCE_SECONDS):
                await answered.wait()
            call.ending = "printed" if answered.is_set() else "gave_up"
            requests.ran(name, Receipt("succeeded"))
        finally:
            call.ending, call.ended = call.ending or "killed", stage.time.now()

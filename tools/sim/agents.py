"""Agents that ask through their hook, and the terminal that sometimes answers first."""

import trio

from tools.sim.bridge import Bridge
from tools.sim.clocks import MachineClock
from tools.sim.commands import HABITS, ORDINARY, Command, any_command, any_project, new_call
from tools.sim.hooks import Hook
from tools.sim.inquiries import any_plan, any_questions
from tools.sim.stage import Stage
from tools.sim.trace import (
    DOOMED_PROJECT,
    KEPT_PROJECT,
    NEIGHBOURS,
    Call,
    Decision,
    Dialog,
    SessionEnd,
)

_DIALOGS: tuple[Dialog, ...] = ("open", "open", "held", "none")


class Agents:
    def __init__(self, stage: Stage, bridge: Bridge, clock: MachineClock) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._bridge = bridge
        self._clock = clock
        self._inquiring = stage.chance.choice((0, 0.3))  # In runs that drew no such fault too.
        self._running: dict[Call, trio.CancelScope] = {}

    async def ask(self) -> None:
        chance, project = self._chance, any_project(self._stage)
        may_inquire = "older bridge" not in chance.areas  # It leaves those to the terminal.
        if may_inquire and (
            chance.strikes("question or plan") or chance.random() < self._inquiring
        ):
            for _ in range(chance.randint(1, 2)):
                await self._inquire(project)
            # An approval follows, for a late reply to land on.
        if chance.random() < 0.3:
            await self._keep_asking(chance.choice(HABITS), project)
        else:
            await self._ask(
                any_command(self._stage, project), project, f"session-{chance.randrange(3)}"
            )

    async def ask_side_by_side(self) -> None:
        """One session's command in two projects at once, and then in a third."""
        chance = self._chance
        *pair, third = chance.sample((KEPT_PROJECT, DOOMED_PROJECT, *NEIGHBOURS), 3)
        command, session = chance.choice(HABITS), f"session-{chance.randrange(3)}"
        async with trio.open_nursery() as nursery:
            for project in pair:
                nursery.start_soon(self._ask, command, project, session)
        await self._ask(command, third, session)

    async def ask_once_more(self) -> None:
        """The faults have stopped, so a yes must reach it, unless the machine was revoked."""
        call = new_call(self._stage, ORDINARY, KEPT_PROJECT, "session-0", "none")
        call.must_be_allowed = self._stage.trace.revoked is None
        await self._run(call)

    def kill_all(self) -> None:
        for scope in self._running.values():
            scope.cancel()

    async def _inquire(self, project: str) -> None:
        chance, number = self._chance, len(self._stage.trace.calls)
        is_plan = chance.random() < 0.3
        call = Call(
            number=number,
            command="",
            tier="B",
            project=project,
            # A session shows one plan at a time, and Pagr tells its plans apart by that alone.
            session=f"planning-{number}" if is_plan else f"session-{chance.randrange(3)}",
            nonce=self._stage.entropy.token(),
            dialog="held" if chance.random() < 0.05 else "open",
            asked=self._stage.time.now(),
            questions=() if is_plan else any_questions(chance, number),
            plan=any_plan(chance, number, project) if is_plan else "",
        )
        await self._run(call)
        if not call.terminal and any(output.decision == "allow" for output in call.outputs):
            await Hook(self._stage, self._bridge, self._clock, call).report("PostToolUse")

    async def _keep_asking(self, command: Command, project: str) -> None:
        """Mostly in one session, which may end and be resumed, and sometimes elsewhere."""
        chance, trace = self._chance, self._stage.trace
        session = f"session-{self._stage.entropy.token()}"
        first = await self._ask(command, project, session)
        for _ in range(chance.randint(1, 3)):
            if chance.random() < 0.3:
                sent, hook = (
                    self._stage.time.now(),
                    Hook(self._stage, self._bridge, self._clock, first),
                )
                # A bridge whose log has failed can no more record it than one that is down.
                if await hook.report("SessionEnd") and self._bridge.is_well:
                    trace.session_ends.append(SessionEnd(session, sent, self._stage.time.now()))
                await trio.sleep(1)
            await trio.sleep(chance.choice((0, 0, 1, 21)))
            await self._ask(
                command,
                chance.choice((project, project, project, KEPT_PROJECT, DOOMED_PROJECT)),
                chance.choice((session, session, "session-0")),
            )

    async def _ask(self, command: Command, project: str, session: str) -> Call:
        dialog = self._chance.choice(_DIALOGS)
        call = new_call(self._stage, command, project, session, dialog)
        await self._run(call)
        return call

    async def _run(self, call: Call) -> None:
        chance, hook = self._chance, Hook(self._stage, self._bridge, self._clock, call)
        self._stage.trace.calls.append(call)
        with trio.CancelScope() as self._running[call]:
            async with trio.open_nursery() as nursery:
                if chance.random() < 0.5:
                    await hook.report("PreToolUse")
                asking = trio.CancelScope()
                if call.dialog == "open" and chance.strikes("terminal answer"):
                    nursery.start_soon(self._answer_in_terminal, call, hook, asking)
                if not call.impostor and chance.strikes("impostor hook"):
                    nursery.start_soon(self._impersonate, call)
                chance.tempt()
                with asking:
                    await hook.ask()
                chance.tempt()

    async def _answer_in_terminal(self, call: Call, hook: Hook, asking: trio.CancelScope) -> None:
        chance = self._chance
        await trio.sleep(chance.choice((0.001, 0.1, 3, 9)))
        left = max(min(call.due - self._stage.time.seconds(), 60), 0)
        await trio.sleep(chance.choice((0, 0, chance.random(), left, max(left - 0.002, 0))))
        if call.ended:
            return
        answer: Decision = chance.choice(("allow", "deny"))
        call.terminal = answer
        chance.tempt()
        if answer == "deny":
            asking.cancel()  # Claude Code kills the hook.
            await hook.report("PostToolBatch")
            return
        # After a yes the hook is left waiting, and the bridge hears only when the command ends.
        await trio.sleep(chance.choice((0, 0, 0.3, 5)))
        if bridge := await hook.report("PostToolUse"):
            call.terminal_seen = bridge, self._stage.time.now()

    async def _impersonate(self, victim: Call) -> None:
        """Claim to be the victim's hook, back after a restart, but with another command."""
        with trio.move_on_after(self._chance.choice((0.5, 25, 25))):
            await self._bridge.started.wait()
        if victim.held_by:
            number = len(self._stage.trace.calls)
            same = victim.project, victim.session, victim.nonce
            now = self._stage.time.now()
            await self._run(Call(number, "rm -rf src", "C", *same, "none", now, impostor=True))

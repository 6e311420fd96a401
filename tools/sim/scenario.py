"""One run: agents ask while faults strike, then the faults stop and Pagr has to work again."""

from collections import Counter
from collections.abc import Collection
from contextlib import nullcontext
from typing import NamedTuple

import trio
from structlog.testing import capture_logs

from actors.ports import Entropy
from events.policy import Policy
from tools.sim import shortcuts
from tools.sim.agents import Agents
from tools.sim.bridge import Bridge
from tools.sim.chance import Chance
from tools.sim.chat import Chat
from tools.sim.checks import Violation, violations
from tools.sim.clocks import MachineClock, Time
from tools.sim.database import Database, reused_database
from tools.sim.determinism import replaced, run_seeded
from tools.sim.gateway import Gateway
from tools.sim.network import Network
from tools.sim.person import Person
from tools.sim.stage import Stage
from tools.sim.stored_log import StoredLog
from tools.sim.strays import Strays
from tools.sim.trace import DOOMED_PROJECT, Trace

_BURST_SHARE = 0.004
_BACKOFF_SECONDS = 31  # The longest that a channel rests after failures.
_LONGEST_RUN_SECONDS = 2000


class Result(NamedTuple):
    trace: Trace
    log: StoredLog
    faults: Counter[str]
    violations: list[Violation]


def simulate(
    seed: int, burst: bool | None = None, only: Collection[str] = (), plain: bool = False
) -> Result:
    """A `plain` run takes no shortcut, and must give the same result more slowly."""
    chance = Chance(seed, only)
    trace, drawn = Trace(chance.areas), chance.random() < _BURST_SHARE

    async def main() -> None:
        with trio.fail_after(_LONGEST_RUN_SECONDS):
            async with trio.open_nursery() as nursery:
                stage = Stage(chance, Entropy(chance.randbytes), Time(), trace, nursery)
                await _Scenario(stage, database).play(drawn if burst is None else burst)
                nursery.cancel_scope.cancel()

    with (
        shortcuts.collecting_later(),
        nullcontext(Database()) if plain else reused_database() as database,
        replaced({} if plain else shortcuts.STAND_INS),
        capture_logs() as diagnostics,
    ):
        try:
            run_seeded(seed, main, chance.after_step, on_trio=plain)
        except Exception as error:
            while isinstance(error, ExceptionGroup):
                error = error.exceptions[0]
            trace.crashes.append(error)
    trace.crashes += chance.errors
    # Pagr outlives some of its own bugs, and only logs them.
    trace.crashes += (RuntimeError(one) for one in diagnostics if one["log_level"] == "error")
    log = StoredLog(trace)
    return Result(trace, log, chance.struck, violations(trace, log))


class _Scenario:
    def __init__(self, stage: Stage, database: Database) -> None:
        self._stage = stage
        self._chance = stage.chance
        self._embedded = stage.chance.random() < 0.5
        self._clock = MachineClock(stage.time)
        self._network = Network(stage)
        chat, policy = Chat(stage), self._any_policy()
        gateway_clock = self._clock if self._embedded else MachineClock(stage.time)
        self._gateway = Gateway(stage, gateway_clock, self._network, chat, database, self._embedded)
        self._gateway.save_settings(policy)
        self._bridge = Bridge(stage, self._clock, self._network, self._gateway.pairing, policy)
        self._agents = Agents(stage, self._bridge, self._clock)
        self._person = Person(stage, chat)
        Strays(stage, self._network, self._gateway)
        stage.chance.mishaps = {
            "kill bridge": self._bridge.kill,
            "lose unsynced writes": self._bridge.lose_power,
            "stop bridge": self._bridge.stop,
            "down after a kill": self._bridge.kill_and_down,
            "kill gateway": self._gateway.kill,
            "reboot": self._reboot,
            "laptop sleep": self._sleep,
            "clock step": self._step_clock,
            "change policy": self._change_policy,
            "remove project": self._remove_project,
            "remove project in the dashboard": self._remove_in_dashboard,
            "revoke machine": self._gateway.revoke,
        }
        if "older bridge" not in stage.trace.areas:
            stage.chance.mishaps["edit rules"] = self._bridge.rules.edit_by_hand
            stage.chance.mishaps["break rules"] = self._bridge.rules.break_for_a_while
        if "codex" in stage.trace.areas:
            stage.chance.mishaps["cut Codex's socket"] = self._bridge.codex.cut
            stage.chance.mishaps["restart Codex"] = self._bridge.codex.restart

    async def play(self, burst: bool) -> None:
        if burst:  # Each segment opens with a snapshot, which a burst makes large.
            self._bridge.segment_bytes = 200_000
        self._stage.nursery.start_soon(self._gateway.run)
        self._stage.nursery.start_soon(self._bridge.run)
        try:
            await trio.sleep(0.1)
            await self._ask_amid_faults(burst)
            await self._recover()
        finally:
            self._stage.trace.log = self._bridge.platter.durable()
            self._stage.trace.last_second = self._stage.time.seconds()

    async def _ask_amid_faults(self, burst: bool) -> None:
        chance = self._chance
        parts = [self._agents.ask] * chance.randint(1, 6)
        if "started runs" in chance.areas:
            parts.append(self._order_runs)
        if "several projects" in chance.areas:
            parts.append(self._agents.ask_side_by_side)
        # After 500 more have ended, Pagr has forgotten a request, and takes a replay for a new one.
        if "codex" in chance.areas and not burst:
            parts += [self._bridge.codex.work] * chance.randint(1, 2)
        chance.shuffle(parts)
        async with trio.open_nursery() as agents:
            for part in parts:
                agents.start_soon(part)
                await trio.sleep(chance.choice((0, 0, 0.003, 1, 6, 31)))
            if burst:
                chance.struck["burst"] += 1
                chance.scale(0.05)  # Or a burst would be nothing but crashes.
                for _ in range(chance.randint(200, 400)):
                    agents.start_soon(self._agents.ask)

    async def _order_runs(self) -> None:
        with trio.move_on_after(self._chance.choice((0, 30, 30, 30))):  # Or most would be refused.
            await self._reach_gateway(look_seconds=1)
        await self._person.order_runs()

    async def _reach_gateway(self, look_seconds: float) -> None:
        while not self._bridge.has_reached_gateway:  # noqa: ASYNC110
            await trio.sleep(look_seconds)

    async def _recover(self) -> None:
        self._chance.scale(0)
        if "revocation" in self._chance.areas:
            self._gateway.revoke()
        self._bridge.platter.free_bytes = None
        self._set_clock_error(0)
        await self._bridge.started.until(lambda: self._bridge.is_well)
        calls = self._stage.trace.calls
        while any(one.route == "run" and not one.ended for one in calls):  # noqa: ASYNC110
            await trio.sleep(5)
        await trio.sleep(6)  # The bridge gives up on agents that did not come back.
        # A real WebSocket loses frames only by breaking, and the gateway catches up on the next.
        if self._network.bridge_end:
            self._network.bridge_end.cut()
        await trio.sleep(1)
        await self._reach_gateway(look_seconds=5)
        await trio.sleep(_BACKOFF_SECONDS)
        await self._agents.ask_once_more()
        await trio.sleep(1)

    def _any_policy(self) -> Policy:
        chance = self._chance
        return Policy(chance.random() < 0.5, chance.choice((30, 30, 45)), chance.random() < 0.6)

    def _reboot(self) -> None:
        self._agents.kill_all()
        self._bridge.codex.restart()
        self._bridge.lose_power()
        if self._embedded:
            self._gateway.kill()
        self._clock.reboot()

    def _sleep(self) -> None:
        time = self._stage.time
        since = time.seconds()
        time.sleep_machine(self._chance.choice((2, 20, 33, 90, 4000)))
        self._stage.trace.upsets.append((since, time.seconds()))
        if self._network.bridge_end and not self._embedded:
            self._network.bridge_end.fall_silent()

    def _step_clock(self) -> None:
        self._set_clock_error(self._chance.choice((-3600, -40, -2, 0, 2, 40, 3600)))

    def _set_clock_error(self, seconds: float) -> None:
        now = self._stage.time.seconds()
        self._clock.set_error(seconds)
        self._stage.trace.upsets.append((now, now))

    def _change_policy(self) -> None:
        setting = self._gateway.save_settings(self._any_policy())
        self._stage.nursery.start_soon(self._gateway.push_settings, setting)

    def _remove_project(self) -> None:
        if not self._stage.trace.removed:
            self._bridge.projects.remove(DOOMED_PROJECT)
            if transport := self._bridge.transport:
                self._stage.nursery.start_soon(transport.refresh_projects)

    def _remove_in_dashboard(self) -> None:
        if self._gateway.remove_project(DOOMED_PROJECT) and self._chance.random() < 0.5:
            self._network.go_down(self._chance.choice((3, 12)))  # Before the bridge has heard.

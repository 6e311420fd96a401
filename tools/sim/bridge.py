"""The shipped bridge as a process that is killed, stopped and started again."""

import math
from collections.abc import Callable
from functools import partial

import trio

from actors.transport.actor import Transport
from actors.transport.port import AgentPort
from actors.transport.uplink.pairing import Pairing
from actors.wakeup import Wakeup
from actors.wiring import World, run_actors
from events.errors import PagrError
from events.messages import Rated
from events.policy import Policy
from pagr.agents.claude.adapter import ClaudeAdapter
from pagr.agents.codex.at_work import ActiveThreads
from pagr.agents.codex.server import Server
from pagr.agents.codex.waits import Waits
from pagr.bridge.router import Router
from pagr.system.sockets import Connection
from tools.sim import stores
from tools.sim.bad_rulings import with_bad_ruling
from tools.sim.clocks import MachineClock
from tools.sim.codex import Codex
from tools.sim.disk import FakeDisk, Platter
from tools.sim.network import Network
from tools.sim.rule_file import RuleFile
from tools.sim.sockets import Socket
from tools.sim.stage import Life, Stage
from tools.sim.started_agents import StartedAgents
from tools.sim.trace import Instant

_SEGMENT_BYTES = (3000, 20_000, 2 << 20)
_DOWN_SECONDS = (0.01, 0.5, 0.5, 3, 20, 70)


class Bridge:
    def __init__(
        self, stage: Stage, clock: MachineClock, network: Network, pairing: Pairing, policy: Policy
    ) -> None:
        self.life = Life(0)
        self.transport: Transport | None = None
        self.started = Wakeup()
        self.platter = Platter(stage)
        self.codex = Codex(stage, self.platter)
        self.projects = stores.Projects(stage)
        self.rules = RuleFile(stage)
        self.segment_bytes = stage.chance.choice(_SEGMENT_BYTES)
        self._stage = stage
        self._clock = clock
        self._network = network
        self._pairings = stores.Pairings(pairing)
        self._policies = stores.Policies(policy)
        self._input_key = stage.entropy.random_bytes(32)
        self._accept: Callable[[Socket], None] = Socket.close
        self._stop = trio.Event()
        self._ailing_since: float | None = 0.0
        self._down: Instant | None = None  # When `pagr down` found the bridge dead.

    @property
    def is_well(self) -> bool:
        return self._ailing_since is None

    @property
    def has_reached_gateway(self) -> bool:
        """It is connected, or has been told that it is revoked."""
        if self._stage.trace.revoked:
            return self.is_well and self.life.number in self._stage.trace.told_revoked
        return self.is_well and self.transport is not None and self.transport.uplink.connected

    async def run(self) -> None:
        while True:
            self.life, self._stop = Life(self.life.number + 1), trio.Event()
            down, self._down = self._down, None
            self._stage.chance.tempt()
            with self.life.scope:
                try:
                    await self._live(self.life, down)
                except* (PagrError, OSError) as errors:
                    if not errors.subgroup(_is_the_disks_fault):
                        raise
            self.kill()
            await trio.sleep(self._stage.chance.choice(_DOWN_SECONDS))
            self.platter.free_bytes = None

    def kill(self) -> None:
        self._ail()
        self.transport = None
        self.life.end()

    def lose_power(self) -> None:
        self.kill()
        self.platter.lose_power()

    def stop(self) -> None:
        self._ail()
        self._stop.set()

    def kill_and_down(self) -> None:
        """`pagr down` then runs a bridge that only closes."""
        self.kill()
        self._down = self._stage.time.now()

    def connect(self, on_output: Callable[[bytes], None]) -> Socket | None:
        if self.transport is None:
            return None
        socket = Socket(self.life, on_output)
        self._accept(socket)
        return socket

    def _ail(self) -> None:
        if self._ailing_since is None:
            self._ailing_since = self._stage.time.seconds()

    async def _live(self, life: Life, down: Instant | None) -> None:
        self._policies.writer = self.rules.writer = life
        async with trio.open_nursery() as nursery:
            transport = await nursery.start(run_actors, self._world(life, closing=bool(down)))
            await trio.lowlevel.checkpoint_if_cancelled()
            port = AgentPort(transport)
            adapter = ClaudeAdapter(port, self._input_key)
            if "codex" in self._stage.trace.areas:
                nursery.start_soon(self._follow_codex, life, port, nursery)
            router = Router({"claude": adapter.serve}, {})
            self._accept = lambda socket: nursery.start_soon(self._serve, router, socket)
            self.transport = transport
            if not down:
                now = self._stage.time.seconds()
                self._stage.trace.upsets.append((self._ailing_since or 0, now))
                self._ailing_since = None
            self.started.notify()
            try:
                await transport.refresh_projects()
                with trio.move_on_after(self._stage.chance.choice((0, 1, 5)) if down else math.inf):
                    await self._stop.wait()
                self._ail()
                await transport.stop()
                self._stage.trace.downs += [down] if down else []
            finally:
                self.kill()

    async def _follow_codex(self, life: Life, port: AgentPort, nursery: trio.Nursery) -> None:
        """As `CodexAdapter` does for each Codex home that it finds on the real disk."""
        waits = Waits(port.waiters, port.history, self._input_key, nursery, port.session_ended)
        connect, active = partial(self.codex.connect, life), ActiveThreads(port.terminal_turns)
        await Server(connect, waits, port.closing_messages, active).run()

    async def _serve(self, router: Router, socket: Socket) -> None:
        try:
            await router.serve(Connection(socket))
        finally:
            socket.close()

    def _world(self, life: Life, closing: bool) -> World:
        async def offload(work: Callable[[], Rated]) -> Rated:
            # Seldom slow. A queue of over 10 s would rightly be left to the terminal.
            await trio.sleep(0.5 * self._stage.chance.random() ** 6)
            return with_bad_ruling(work(), self.rules.rules, self._stage.chance)

        return World(
            clock=self._clock,
            entropy=self._stage.entropy,
            disk=FakeDisk(self._stage, self.platter, self._clock, life, self.kill, self._ail),
            filesystem=stores.FakeFilesystem(),
            projects=self.projects,
            policies=self._policies,
            pairings=self._pairings,
            dial=partial(self._network.dial, life),
            offload=offload,
            home=stores.HOME,
            pagr_home=stores.PAGR_HOME,
            version="simulated",
            platform="linux",
            segment_bytes=self.segment_bytes,
            agents=StartedAgents(self._stage, life, self.platter),
            closing=closing,
            rules=self.rules,
        )


def _is_the_disks_fault(error: BaseException) -> bool:
    return isinstance(error, OSError) or isinstance(error.__cause__, OSError)

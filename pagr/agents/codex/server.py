"""Staying attached to the shared app-server of one Codex home, as it comes and goes."""

from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, suppress

import structlog
import trio

from actors.transport.port import ClosingMessages
from actors.wakeup import Wakeup
from pagr.agents.codex.at_work import ActiveThreads
from pagr.agents.codex.continuing import Continuations
from pagr.agents.codex.results import Results
from pagr.agents.codex.rpc import CallFailed, Client, RpcMessage
from pagr.agents.codex.threads import UNWANTED, Threads
from pagr.agents.codex.turns import ThreadTurns
from pagr.agents.codex.waits import Waits
from pagr.agents.lines import Disconnected

Connect = Callable[[Callable[[RpcMessage], None]], AbstractAsyncContextManager[Client]]

RETRY_SECONDS = 1
_FAULT_RETRY_SECONDS = 30
_HOOK_SECONDS = 5  # A hook gives up if it has heard nothing after ten.

log = structlog.get_logger()


class Server:
    def __init__(
        self,
        connect: Connect,
        waits: Waits,
        agent_messages: ClosingMessages | None = None,
        active: ActiveThreads | None = None,
    ) -> None:
        self._active = active
        self._agent_messages = agent_messages
        self._results: Results | None = None
        self._connect = connect
        self._waits = waits
        self._threads: Threads | None = None
        self._turns: ThreadTurns | None = None
        self._continuations = Continuations(lambda: self._turns, waits.plans)
        self._oversized: set[str] = set()
        self._wanted = trio.Event()
        self._failures = 0
        self._changed = Wakeup()

    @property
    def is_attached(self) -> bool:
        return self._threads is not None

    async def run(self) -> None:
        while True:
            pause = RETRY_SECONDS
            try:
                await self._attend()
            except* Disconnected:
                pass
            except* Exception:  # A Codex that Pagr cannot follow must not end the bridge.
                log.exception("the connection to Codex failed")
                pause = _FAULT_RETRY_SECONDS
            self._failures += 1
            self._changed.notify()
            self._wanted = trio.Event()
            with trio.move_on_after(pause):
                await self._wanted.wait()

    async def runs(self, thread_id: str) -> bool:
        """Whether this thread's requests will come over the socket."""
        with trio.move_on_after(_HOOK_SECONDS), suppress(CallFailed, Disconnected):
            failures = self._failures
            self._wanted.set()
            await self._changed.until(lambda: self._threads or self._failures > failures)
            return self._threads is not None and await self._threads.can_join(thread_id)
        return False

    async def will_report(self, thread_id: str) -> bool:
        """Whether the end of this thread's running turn will be heard over the socket."""
        with trio.move_on_after(_HOOK_SECONDS), suppress(CallFailed, Disconnected):
            if await self.runs(thread_id) and self._results:
                return await self._results.will_report(thread_id)
        return False

    async def _attend(self) -> None:
        async with self._connect(self._hear) as client, trio.open_nursery() as nursery:
            await client.initialize(UNWANTED)
            threads = self._threads = Threads(
                client, self._waits, nursery, self._oversized, self._active
            )
            if self._agent_messages:
                self._turns = ThreadTurns(client)
                self._results = Results(
                    self._turns,
                    self._agent_messages,
                    nursery,
                    self._waits.plans,
                    self._continuations,
                    threads.settings,
                )
            self._waits.attach(client, threads.leave_if_done)
            self._changed.notify()
            log.info("attached to Codex")
            try:
                await threads.survey()
                if self._results:
                    await self._results.survey(await threads.loaded())
                await trio.sleep_forever()
            finally:
                self._threads = self._results = self._turns = None
                self._waits.detach(client)
                if self._active:
                    self._active.forget_all()
                log.info("detached from Codex")

    def _hear(self, message: RpcMessage) -> None:
        if self._threads:  # The survey makes up for what came earlier.
            self._threads.hear(message)
        if self._results:
            self._results.hear(message)

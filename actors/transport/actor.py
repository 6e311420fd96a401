"""The transport's loop. It follows the ledger, and never waits for anything but its inbox."""

from collections.abc import Callable

import trio
from msgspec.structs import replace

from actors.mailbox import Mailbox
from actors.ports import Clock, Dial, Disk, Entropy, InThread, PolicyStore, inline
from actors.transport.runs.agent_messages import AgentMessages
from actors.transport.runs.orders import RunOrders
from actors.transport.runs.sites import Sites
from actors.transport.runs.turn import Agents
from actors.transport.runs.turns import Turns
from actors.transport.standing import StandingRules
from actors.transport.tickets import Tickets
from actors.transport.uplink.commands import Commands
from actors.transport.uplink.connection import Uplink
from actors.transport.uplink.heads import LogEnd
from actors.transport.uplink.pairing import PairingStore
from actors.transport.uplink.showing import Showing
from actors.transport.uplink.unsent import UnsentReports
from actors.transport.waiting.screening import Screening
from actors.transport.waiting.waiters import Waiters
from actors.transport.work import Work
from events.book import Book
from events.errors import PagrError
from events.messages import (
    Committed,
    Finished,
    NotTaken,
    RefreshProjects,
    Screened,
    Stop,
    ToLedger,
    ToRegistry,
    ToTransport,
)
from events.policy import RELEASED_MAX_TIMEOUT_SECONDS
from events.stored import ApprovalEvent, ProjectRemoved
from events.wire.frames import INQUIRIES, UNDERSTOOD
from events.wire.reports import STOPPED, Hello
from events.wire.sessions import listed_sessions

_PARTING_SECONDS = 2
_LAST_FRAME_SECONDS = 0.2  # A frame that was taken has yet to be written, and read.
_RUNS_SECONDS = 6  # With the above, less than `pagr down` waits before it kills the bridge.


class Transport:
    def __init__(
        self,
        inbox: Mailbox[ToTransport],
        registry: Mailbox[ToRegistry],
        ledger: Mailbox[ToLedger],
        dial: Dial,
        pairings: PairingStore,
        policies: PolicyStore,
        clock: Clock,
        entropy: Entropy,
        version: str,
        platform: str,
        agents: Agents | None,
        in_thread: InThread = inline,
        diffs_are_on: Callable[[], bool] = lambda: False,
        disk: Disk | None = None,
    ) -> None:
        """Without the log's `disk`, the gateway is told no head."""
        self.book = Book()  # A copy that holds only what is on disk.
        self._inbox = inbox
        self._registry = registry
        self._ledger = ledger
        self._policies = policies
        self._version = version
        self._platform = platform
        self._tickets = Tickets()
        self._unsent = UnsentReports(self.book)
        self._log_end = None if disk is None else LogEnd(disk, in_thread)
        self.work = Work(self._has_own_work, self._unsent.set_working)
        self.waiters = Waiters(self.book, registry, ledger, clock)
        self.waiters.gateway_shows_inquiries = lambda: INQUIRIES in self._unsent.understood
        sites = Sites(self._tickets, registry)
        self.turns = Turns(agents, self._tickets, ledger, clock)
        self.agent_messages = AgentMessages(self._unsent, sites, clock)
        runs = RunOrders(self.book, self.turns, sites, self.waiters, self.agent_messages, clock)
        self.rules = StandingRules(self.book, self._tickets, registry, ledger, clock)
        self._commands = Commands(
            self.book,
            self.waiters,
            self._tickets,
            registry,
            ledger,
            policies,
            clock,
            self._hello,
            runs,
            self.agent_messages,
            in_thread,
            Showing(self.book, self.waiters, sites, diffs_are_on, in_thread),
            self._unsent.set_consent,
            self.work.set_wishes,
        )
        self.screening = Screening(registry)
        self.uplink = Uplink(
            dial,
            pairings,
            self._commands,
            self._unsent,
            self._hello,
            clock,
            entropy,
            self._disowned,
            in_thread,
            self._log_end,
        )
        self.desk, self.crew, self.bulletins = (  # Their released names.
            self.waiters,
            self.turns,
            self.agent_messages,
        )

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        self._handle(await self._inbox.receive())  # The snapshot.
        self._commands.used.restore(self.book.commands.values())
        self.waiters.expect_returns()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.waiters.abandon_absentees)
            nursery.start_soon(self.uplink.run)
            nursery.start_soon(self.turns.run)
            nursery.start_soon(self.rules.run)
            nursery.start_soon(self.work.run)
            task_status.started()
            while True:
                self._handle(await self._inbox.receive())

    async def refresh_projects(self) -> str | None:
        return await self._tickets.run(self._registry, RefreshProjects)

    async def stop(self) -> None:
        """End the started runs, deny what is pending, and give everyone a moment to hear it."""
        self._unsent.set_leaving(STOPPED)
        with trio.move_on_after(_RUNS_SECONDS):
            await self.turns.close()
        with trio.move_on_after(_PARTING_SECONDS):
            await self._tickets.run(self._ledger, Stop)
            await self.waiters.emptied()
            await self._tickets.run(self._ledger, Stop)  # Returns once deliveries are on disk.
            await self._all_told()

    async def fail(self, cause: str, leaving: str | None = None) -> None:
        """`cause` is for the agents that wait, and `leaving` for the gateway."""
        self.waiters.close(cause)
        if leaving:
            self._unsent.set_leaving(leaving)
        with trio.move_on_after(_PARTING_SECONDS):
            await self.waiters.emptied()
            if leaving:
                await self._all_told()
                await trio.sleep(_LAST_FRAME_SECONDS)

    async def _all_told(self) -> None:
        while self.uplink.connected and not self._unsent.is_empty():  # noqa: ASYNC110
            await trio.sleep(0.01)

    def _has_own_work(self) -> bool:
        is_waiting = any(approval.ending is None for approval in self.book.open.values())
        return is_waiting or bool(self.book.active_runs())

    def _handle(self, message: ToTransport) -> None:
        match message:
            case Committed():
                if self._log_end and message.head:
                    self._log_end.synced = message.head
                for event in message.events:
                    self.book.apply(event)
                    self._unsent.note(event)
                    if isinstance(event, ProjectRemoved):
                        self.turns.project_removed(event.project_id)
                    if isinstance(event, ApprovalEvent) and (
                        approval := self.book.find(event.approval_id)
                    ):
                        self.waiters.update(approval)
                self.work.review()
                for result in message.finished:
                    self._tickets.finish(result)
            case Finished():
                self._tickets.finish(message)
            case NotTaken():
                self.screening.finish(message.request_id, None)
                self.waiters.not_taken(message)
            case Screened():
                self.screening.finish(message.request_id, message.verdict, message.ruling)

    def _disowned(self, is_disowned: bool) -> None:
        self.waiters.set_disowned(is_disowned)
        self.turns.set_disowned(is_disowned)

    def _hello(self) -> Hello:
        try:
            policy = self._policies.load()
        except (PagrError, OSError):
            policy = None
        if policy and INQUIRIES not in self._unsent.understood:
            seconds = min(policy.approval_timeout_seconds, RELEASED_MAX_TIMEOUT_SECONDS)
            policy = replace(policy, approval_timeout_seconds=seconds)
        return Hello(
            bridge_version=self._version,
            protocol_version=1,
            platform=self._platform,
            agents=(),
            projects=tuple(self.book.projects.values()),
            sessions=listed_sessions(self.book),
            pending_approvals=tuple(request.approval_id for request in self.book.pending()),
            policy=policy,
            understands=UNDERSTOOD,
            added_agents=self.turns.agents.added() if self.turns.agents else (),
        )

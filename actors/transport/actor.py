"""The transport's loop. It follows the ledger, and never waits for anything but its inbox."""

import trio

from actors.mailbox import Mailbox
from actors.ports import Clock, Dial, Entropy, PolicyStore
from actors.transport.bulletins import Bulletins
from actors.transport.commands import Commands
from actors.transport.crew import Crew
from actors.transport.desk import Desk
from actors.transport.errands import Errands
from actors.transport.news import News
from actors.transport.pairing import PairingStore
from actors.transport.runs import Runs
from actors.transport.screening import Screening
from actors.transport.sites import Sites
from actors.transport.turn import Agents
from actors.transport.uplink import Uplink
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
from events.stored import ApprovalEvent, ProjectRemoved
from events.wire.reports import Hello
from events.wire.sessions import listed_sessions

_PARTING_SECONDS = 2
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
    ) -> None:
        self.book = Book()  # A copy that holds only what is on disk.
        self._inbox = inbox
        self._registry = registry
        self._ledger = ledger
        self._policies = policies
        self._version = version
        self._platform = platform
        self._errands = Errands()
        self._news = News(self.book)
        self.desk = Desk(self.book, registry, ledger, clock)
        sites = Sites(self._errands, registry)
        self.crew = Crew(agents, self._errands, ledger, clock)
        self.bulletins = Bulletins(self._news, sites, clock)
        runs = Runs(self.book, self.crew, sites, self.desk, self.bulletins, clock)
        self._commands = Commands(
            self.book,
            self.desk,
            self._errands,
            registry,
            ledger,
            policies,
            clock,
            self._hello,
            runs,
            self.bulletins,
        )
        self.screening = Screening(registry)
        self.uplink = Uplink(
            dial, pairings, self._commands, self._news, self._hello, clock, entropy
        )

    async def run(self, task_status: trio.TaskStatus[None] = trio.TASK_STATUS_IGNORED) -> None:
        self._handle(await self._inbox.receive())  # The snapshot.
        self._commands.used.restore(self.book.commands.values())
        self.desk.expect_returns()
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self.desk.abandon_absentees)
            nursery.start_soon(self.uplink.run)
            nursery.start_soon(self.crew.run)
            task_status.started()
            while True:
                self._handle(await self._inbox.receive())

    async def refresh_projects(self) -> str | None:
        return await self._errands.run(self._registry, RefreshProjects)

    async def stop(self) -> None:
        """End the started runs, deny what is pending, and give everyone a moment to hear it."""
        with trio.move_on_after(_RUNS_SECONDS):
            await self.crew.close()
        with trio.move_on_after(_PARTING_SECONDS):
            await self._errands.run(self._ledger, Stop)
            await self.desk.emptied()
            await self._errands.run(self._ledger, Stop)  # Returns once deliveries are on disk.
            while self.uplink.connected and not self._news.is_empty():  # noqa: ASYNC110
                await trio.sleep(0.01)

    async def fail(self, cause: str) -> None:
        self.desk.close(cause)
        with trio.move_on_after(_PARTING_SECONDS):
            await self.desk.emptied()

    def _handle(self, message: ToTransport) -> None:
        match message:
            case Committed():
                for event in message.events:
                    self.book.apply(event)
                    self._news.note(event)
                    if isinstance(event, ProjectRemoved):
                        self.crew.project_removed(event.project_id)
                    if isinstance(event, ApprovalEvent) and (
                        approval := self.book.find(event.approval_id)
                    ):
                        self.desk.update(approval)
                for result in message.finished:
                    self._errands.finish(result)
            case Finished():
                self._errands.finish(message)
            case NotTaken():
                self.screening.finish(message.request_id, None)
                self.desk.not_taken(message)
            case Screened():
                self.screening.finish(message.request_id, message.verdict)

    def _hello(self) -> Hello:
        try:
            policy = self._policies.load()
        except (PagrError, OSError):
            policy = None
        return Hello(
            bridge_version=self._version,
            protocol_version=1,
            platform=self._platform,
            agents=(),
            projects=tuple(self.book.projects.values()),
            sessions=listed_sessions(self.book),
            pending_approvals=tuple(request.approval_id for request in self.book.pending()),
            policy=policy,
        )

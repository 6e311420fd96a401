"""Keeping one worker running for each channel in the database."""

from collections.abc import Callable
from typing import NamedTuple

import structlog
import trio

from events.errors import PagrError, Refused
from pagr.gateway.channels.base import Channel, ChannelError
from pagr.gateway.chat.worker import ChannelWorker, unexpected
from pagr.gateway.context import Context
from pagr.gateway.store.channels import ChannelRecord
from pagr.system.faults import is_storage_fault

log = structlog.get_logger()


class _Running(NamedTuple):
    config: str
    worker: ChannelWorker
    scope: trio.CancelScope


class ChannelWorkers:
    def __init__(
        self,
        context: Context,
        nursery: trio.Nursery,
        open_channel: Callable[[ChannelRecord], Channel],
        survives_bugs: bool = False,
    ) -> None:
        """Unless it `survives_bugs`, an unexpected error ends `nursery`, as a simulation wants."""
        self._context = context
        self._nursery = nursery
        self._open_channel = open_channel
        self._survives_bugs = survives_bugs
        self._running: dict[str, _Running] = {}
        self._unopened: dict[str, str] = {}  # Why not. Each reload tries them again.

    def find(self, kind: str) -> ChannelWorker | None:
        return self._running[kind].worker if kind in self._running else None

    def problems(self) -> dict[str, str]:
        found = {kind: running.worker.problem for kind, running in self._running.items()}
        return {kind: problem for kind, problem in found.items() if problem} | self._unopened

    async def send_test(self, kind: str) -> None:
        record, worker = self._context.store.channels.find(kind), self.find(kind)
        hint = "Mend that, then send a test again."
        if problem := self._unopened.get(kind):
            raise PagrError(f"The test message was not sent: {problem}.", hint)
        if not (record and record.person and worker):
            raise Refused(f"No {kind} chat is linked.", f"Link one with `pagr channel add {kind}`.")
        try:
            await worker.send_test(record.person)
        except ChannelError as error:
            raise PagrError(f"The test message was not sent: {error}.", hint) from None

    def reload(self) -> None:
        records = {record.kind: record for record in self._context.store.channels.all()}
        for kind, running in list(self._running.items()):
            if kind not in records or records[kind].config != running.config:
                self._running.pop(kind).scope.cancel()
            else:
                running.worker.retry_now()
        self._unopened.clear()
        for kind, record in records.items():
            if kind not in self._running:
                self._start(record)

    def _start(self, record: ChannelRecord) -> None:
        try:
            channel = self._open_channel(record)
            channel.attach(self._context)
        except Exception as error:
            self._survive(record.kind, error)
            is_worded = isinstance(error, ChannelError)
            self._unopened[record.kind] = str(error) if is_worded else unexpected(error)
            return
        worker = ChannelWorker(self._context, record.kind, channel, self._survives_bugs)
        running = self._running[record.kind] = _Running(record.config, worker, trio.CancelScope())
        self._nursery.start_soon(self._run, record.kind, running)

    async def _run(self, kind: str, running: _Running) -> None:
        try:
            with running.scope:
                await running.worker.run()
        except Exception as error:  # A worker outlives its own bugs, so this is from closing.
            self._survive(kind, error)

    def _survive(self, kind: str, error: Exception) -> None:
        if is_storage_fault(error) or not self._survives_bugs:
            raise error
        log.error("a channel failed", channel=kind, exc_info=error)

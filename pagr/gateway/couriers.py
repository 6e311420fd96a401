"""Keeping one courier running for each channel in the database."""

from collections.abc import Callable
from typing import NamedTuple

import trio

from events.errors import PagrError, Refused
from pagr.gateway.channels.base import Channel, ChannelError
from pagr.gateway.context import Context
from pagr.gateway.courier import Courier
from pagr.gateway.store.channels import ChannelRecord


class _Running(NamedTuple):
    config: str
    courier: Courier
    scope: trio.CancelScope


class Couriers:
    def __init__(
        self,
        context: Context,
        nursery: trio.Nursery,
        open_channel: Callable[[ChannelRecord], Channel],
    ) -> None:
        self._context = context
        self._nursery = nursery
        self._open_channel = open_channel
        self._running: dict[str, _Running] = {}

    def find(self, kind: str) -> Courier | None:
        return self._running[kind].courier if kind in self._running else None

    def problems(self) -> dict[str, str]:
        found = {kind: running.courier.problem for kind, running in self._running.items()}
        return {kind: problem for kind, problem in found.items() if problem}

    async def send_test(self, kind: str) -> None:
        record, courier = self._context.store.channels.find(kind), self.find(kind)
        if not (record and record.person and courier):
            raise Refused(f"No {kind} chat is linked.", f"Link one with `pagr channel add {kind}`.")
        try:
            await courier.send_test(record.person)
        except ChannelError as error:
            hint = "Mend that, then send a test again."
            raise PagrError(f"The test message was not sent: {error}.", hint) from None

    def reload(self) -> None:
        records = {record.kind: record for record in self._context.store.channels.all()}
        for kind, running in list(self._running.items()):
            if kind not in records or records[kind].config != running.config:
                self._running.pop(kind).scope.cancel()
        for kind, record in records.items():
            if kind not in self._running:
                courier = Courier(self._context, kind, self._open_channel(record))
                self._running[kind] = _Running(record.config, courier, trio.CancelScope())
                self._nursery.start_soon(self._run, self._running[kind])

    async def _run(self, running: _Running) -> None:
        with running.scope:
            await running.courier.run()

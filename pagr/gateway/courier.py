"""Keeping one channel going, and knowing what is wrong with it. Its failures cost no other."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

import structlog
import trio

from pagr.gateway.channels.base import Channel, ChannelError
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.listener import Listener
from pagr.gateway.sender import Sender

_LONGEST_PAUSE_SECONDS = 30
_LONGEST_ADVISED_SECONDS = 3600
_LASTING = "lasting"
_RIVAL_SECONDS = 90  # Two pollers take turns, so one poll that works does not end their quarrel.

log = structlog.get_logger()


class Courier:
    def __init__(self, context: Context, kind: str, channel: Channel) -> None:
        self.channel = channel
        self._context = context
        self._channels = context.store.channels
        self._kind = kind
        self._listener = Listener(context, kind, channel.traits)
        self._sender = Sender(context, kind, channel)
        self._problems: dict[str, str] = {}
        self._deaf_until = 0.0

    @property
    def problem(self) -> str | None:
        record = self._channels.find(self._kind)
        if record and record.opted_out:
            return wording.OPTED_OUT_PROBLEM
        if not self._sender.has_work():
            self._problems.pop("sending", None)
        return next(iter(self._problems.values()), None)

    async def run(self) -> None:
        async with aclosing(self.channel), trio.open_nursery() as nursery:
            nursery.start_soon(self._keep_trying, "receiving", self._receive)
            nursery.start_soon(self._keep_trying, "sending", self._send)
            if self.channel.traits.can_edit:
                nursery.start_soon(self._keep_trying, "editing", self._edit)

    async def send_test(self, person: str) -> None:
        try:
            await self._sender.send_test(person)
        except ChannelError as error:
            self._note("sending", error)
            raise
        self._channels.set_opted_out(self._kind, False)
        self._problems.pop(_LASTING, None)
        self._context.outbox_changed.notify()

    async def _keep_trying(self, job: str, step: Callable[[], Awaitable[None]]) -> None:
        pause = 1.0
        while True:
            try:
                await step()
            except ChannelError as error:
                self._note(job, error)
                await trio.sleep(
                    min(max(error.retry_after or pause, 0.1), _LONGEST_ADVISED_SECONDS)
                )
                pause = 1 if error.message_rejected else min(pause * 2, _LONGEST_PAUSE_SECONDS)
            else:
                pause = 1.0

    def _note(self, job: str, error: ChannelError) -> None:
        if error.opted_out:
            self._channels.set_opted_out(self._kind, True)
            return
        if job == "receiving" and error.lasting:
            self._deaf_until = trio.current_time() + _RIVAL_SECONDS
        elif job == "sending" and (error.lasting or error.message_rejected):
            job = _LASTING
        if self._problems.get(job) != str(error):
            log.warning("channel trouble", channel=self._kind, job=job, cause=str(error))
        self._problems[job] = str(error)

    async def _send(self) -> None:
        if await self._sender.send_next():
            self._problems.pop(_LASTING, None)
        self._problems.pop("sending", None)

    async def _edit(self) -> None:
        await self._sender.edit_next()
        self._problems.pop("editing", None)

    async def _receive(self) -> None:
        record = self._channels.find(self._kind)
        cursor = record.cursor if record else None
        heard = await self.channel.poll(cursor)
        if trio.current_time() >= self._deaf_until:
            self._problems.pop("receiving", None)
        if heard.sending_problem:
            self._note("sending", ChannelError(heard.sending_problem, lasting=True))
        if heard.messages or heard.undelivered or heard.cursor != cursor:
            async with self._sender.in_flight:
                self._listener.hear(heard)
            with suppress(ChannelError):
                await self.channel.acknowledge(heard.messages)

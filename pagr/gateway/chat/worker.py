"""Keeping one channel going, and knowing what is wrong with it. Its failures cost no other."""

from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress

import structlog
import trio

from pagr.gateway.channels.base import Channel, ChannelError
from pagr.gateway.chat.hearing import REFUSAL_SECONDS, Hearing
from pagr.gateway.chat.listener import Listener
from pagr.gateway.chat.sender import Sender
from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.store.patience import BRIEFLY, FOREVER, patient_transaction, until_unlocked
from pagr.system.faults import BUSY, is_busy, is_storage_fault

_LONGEST_PAUSE_SECONDS = 30
_LONGEST_ADVISED_SECONDS = 3600
_LASTING = "lasting"
_LOOK_SECONDS = 0.1

log = structlog.get_logger()


def unexpected(error: Exception) -> str:
    """Only its kind, since its words may hold a token."""
    return f"Pagr met an unexpected error ({type(error).__name__}); see diagnostics/gateway.log"


class ChannelWorker:
    def __init__(
        self, context: Context, kind: str, channel: Channel, survives_bugs: bool = False
    ) -> None:
        self.channel = channel
        self._survives_bugs = survives_bugs
        self._context = context
        self._channels = context.store.channels
        self._kind = kind
        self._listener = Listener(context, kind, channel.traits, survives_bugs)
        self._sender = Sender(context, kind, channel)
        self._problems: dict[str, str] = {}
        self._hearing = Hearing()
        self._mended = trio.Event()

    @property
    def problem(self) -> str | None:
        if self._is_opted_out():
            return wording.OPTED_OUT_PROBLEM
        if not self._sender.has_work():
            self._problems.pop("sending", None)
        problem = self._hearing.problem or next(iter(self._problems.values()), None)
        return problem or self.channel.standing_problem()

    def retry_now(self) -> None:
        """Ends each pause after a failure, since the person may have mended its cause."""
        self._mended.set()
        self._mended = trio.Event()

    async def run(self) -> None:
        async with aclosing(self.channel), trio.open_nursery() as nursery:
            self.channel.use_nursery(nursery)
            nursery.start_soon(self._keep_trying, "receiving", self._receive)
            nursery.start_soon(self._keep_trying, "sending", self._send)
            if self.channel.traits.can_edit:
                nursery.start_soon(self._keep_trying, "editing", self._edit)

    async def send_test(self, person: str) -> None:
        try:
            await self._sender.send_test(person)
        except ChannelError as error:
            await self._note("sending", error, BRIEFLY)
            raise
        if self._is_opted_out():
            await self._set_opted_out(False, BRIEFLY)
        self._problems.pop(_LASTING, None)
        self._problems.pop("sending", None)
        self._context.outbox_changed.notify()
        self._hearing.service_answered()
        self.retry_now()
        with trio.move_on_after(REFUSAL_SECONDS + 1):  # So that what is shown beside it is current.
            while self._hearing.problem and not self._hearing.is_contested:  # noqa: ASYNC110
                await trio.sleep(_LOOK_SECONDS)

    async def _keep_trying(self, job: str, step: Callable[[], Awaitable[None]]) -> None:
        pause = 1.0
        while True:
            try:
                await self._attempt(job, step)
            except ChannelError as error:
                await self._note(job, error)
                seconds = min(max(error.retry_after or pause, 0.1), _LONGEST_ADVISED_SECONDS)
                with trio.move_on_after(seconds):
                    await self._mended.wait()
                pause = 1 if error.message_rejected else min(pause * 2, _LONGEST_PAUSE_SECONDS)
            else:
                pause = 1.0

    async def _attempt(self, job: str, step: Callable[[], Awaitable[None]]) -> None:
        """After a long lock the step chooses afresh. A bug becomes this channel's problem."""
        try:
            await step()
        except ChannelError:
            raise
        except Exception as error:
            if is_busy(error):
                self._problems[job] = BUSY
                await until_unlocked(self._context.store)
                self._problems.pop(job, None)
                await trio.lowlevel.checkpoint()
            elif is_storage_fault(error) or not self._survives_bugs:
                raise
            else:
                log.exception("a channel failed", channel=self._kind, job=job)
                raise ChannelError(unexpected(error)) from error

    def _is_opted_out(self) -> bool:
        record = self._channels.find(self._kind)
        return bool(record and record.opted_out)

    async def _set_opted_out(self, opted_out: bool, seconds: float) -> None:
        async with patient_transaction(self._context.store, seconds):
            self._channels.set_opted_out(self._kind, opted_out)

    async def _note(self, job: str, error: ChannelError, seconds: float = FOREVER) -> None:
        if error.opted_out:
            await self._set_opted_out(True, seconds)
            return
        if job == "sending" and (error.lasting or error.message_rejected):
            job = _LASTING
        is_poll = job == "receiving"
        if (self._hearing.problem if is_poll else self._problems.get(job)) != str(error):
            log.warning("channel trouble", channel=self._kind, job=job, cause=str(error))
        if is_poll:
            self._hearing.poll_failed(error)
        else:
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
        self._hearing.poll_began()
        heard = await self.channel.poll(cursor)
        self._hearing.poll_worked()
        if heard.sending_problem:
            await self._note("sending", ChannelError(heard.sending_problem, lasting=True))
        if heard.messages or heard.undelivered or heard.cursor != cursor:
            async with self._sender.in_flight, patient_transaction(self._context.store, FOREVER):
                self._listener.hear(heard)
            with suppress(ChannelError):
                await self.channel.acknowledge(heard.messages)

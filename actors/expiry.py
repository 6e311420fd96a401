"""The actor that tells the ledger when a deadline has come."""

import trio

from actors.mailbox import Mailbox
from actors.ports import Clock
from actors.wakeup import Wakeup
from events.messages import Committed, Due, ToLedger
from events.moments import Moment
from events.stored import ApprovalEvent, Event, Requested, Snapshot

# trio's clock stops while a laptop sleeps, so one long sleep could outlast a deadline.
_LONGEST_STEP_SECONDS = 1.0


class Expiry:
    def __init__(self, inbox: Mailbox[Committed], ledger: Mailbox[ToLedger], clock: Clock) -> None:
        self._inbox = inbox
        self._ledger = ledger
        self._clock = clock
        self._deadlines: dict[str, Moment] = {}
        self._changed = Wakeup()

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(self._watch)
            while True:
                for event in (await self._inbox.receive()).events:
                    self._note(event)
                self._changed.notify()

    def _note(self, event: Event) -> None:
        match event:
            case Requested():
                self._deadlines[event.approval_id] = event.deadline
            case ApprovalEvent():
                self._deadlines.pop(event.approval_id, None)
            case Snapshot():
                for approval in event.approvals:
                    if approval.ending is None:
                        self._note(approval.request)

    async def _watch(self) -> None:
        while True:
            await self._changed.until(lambda: self._deadlines)
            now, step = self._clock.now(), _LONGEST_STEP_SECONDS
            for approval_id, deadline in list(self._deadlines.items()):
                if left := now.seconds_until(deadline):
                    step = min(step, left)
                else:
                    del self._deadlines[approval_id]
                    self._ledger.post(Due(approval_id, now))
            await trio.sleep(step)

"""The classifier's loop."""

from collections.abc import Awaitable, Callable

import trio

from actors.classifier.core import RULE_TOO_LARGE
from actors.classifier.evidence import classify_with_evidence
from actors.mailbox import Mailbox, encode
from events.facts import Facts
from events.messages import Placed, Rated, ToLedger

# Runs a slow function without holding up the other actors.
Offload = Callable[[Callable[[], Rated]], Awaitable[Rated]]

_INLINE_BYTES = 2048  # Below this, rating takes less time than reaching a thread.


class Classifier:
    def __init__(
        self, inbox: Mailbox[Placed], ledger: Mailbox[ToLedger], facts: Facts, offload: Offload
    ) -> None:
        self._inbox = inbox
        self._ledger = ledger
        self._facts = facts
        self._offload = offload

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                placed = await self._inbox.receive()
                if len(encode(placed.action)) <= _INLINE_BYTES:
                    self._ledger.post(self._rate(placed))
                else:
                    nursery.start_soon(self._rate_aside, placed)

    async def _rate_aside(self, placed: Placed) -> None:
        self._ledger.post(await self._offload(lambda: self._rate(placed)))

    def _rate(self, placed: Placed) -> Rated:
        verdict, evidence = classify_with_evidence(placed.action, placed.place, self._facts)
        too_large = verdict.reasons[0].rule == RULE_TOO_LARGE
        return Rated(placed.asker, placed.project, placed.branch, verdict, evidence, too_large)

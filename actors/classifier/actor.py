"""The classifier's loop."""

import re
from collections.abc import Awaitable, Callable

import trio

from actors.classifier import inquiries, uncertainty
from actors.classifier.core import RULE_TOO_LARGE
from actors.classifier.evidence import classify_with_evidence
from actors.classifier.judging.trace import Trace
from actors.classifier.standing.assessment import assess
from actors.classifier.standing.index import RuleIndex, Rules
from actors.mailbox import Mailbox, encode
from events.facts import Facts
from events.inquiries import Inquiry
from events.messages import Placed, Rated, RulesSeen, Screened, ToClassifier, ToLedger, ToTransport

# Runs a slow function without holding up the other actors.
Offload = Callable[[Callable[[], Rated]], Awaitable[Rated]]

_INLINE_BYTES = 2048  # Below this, rating takes less time than reaching a thread.
_MAX_BATCH = 32  # Rated without a pause, so this bounds how long the other actors wait.
_HUGE_BYTES = 16 << 10
_MAY_EXPAND = re.compile(rb"[*{]")  # A few bytes of globs or braces can be a lot of work.


class Classifier:
    def __init__(
        self,
        inbox: Mailbox[ToClassifier],
        ledger: Mailbox[ToLedger],
        transport: Mailbox[ToTransport],
        facts: Facts,
        offload: Offload,
    ) -> None:
        self._inbox = inbox
        self._ledger = ledger
        self._transport = transport
        self._facts = facts
        self._offload = offload
        self._rules = RuleIndex()
        self._lane = trio.Semaphore(2)
        self._huge_lane = trio.Semaphore(1)  # Bounds memory, and keeps the rest from queueing.

    async def run(self) -> None:
        async with trio.open_nursery() as nursery:
            while True:
                for placed in await self._inbox.receive_batch(_MAX_BATCH):
                    if isinstance(placed, RulesSeen):
                        self._rules = RuleIndex(placed.rules)
                        continue
                    action = encode(placed.action)
                    if len(action) <= _INLINE_BYTES and not _MAY_EXPAND.search(action):
                        await self._pass_on(placed, self._rate(placed))
                    else:
                        lane = self._huge_lane if len(action) > _HUGE_BYTES else self._lane
                        nursery.start_soon(self._rate_aside, placed, lane)

    async def _rate_aside(self, placed: Placed, lane: trio.Semaphore) -> None:
        async with lane:
            await self._pass_on(placed, await self._offload(lambda: self._rate(placed)))

    async def _pass_on(self, placed: Placed, rated: Rated) -> None:
        if placed.screen_only:
            await self._transport.send(
                Screened(placed.asker.request_id, rated.verdict, rated.ruling)
            )
        else:
            self._ledger.post(rated)

    def _rate(self, placed: Placed) -> Rated:
        action, place, asker, trace = placed.action, placed.place, placed.asker, Trace()
        if isinstance(action, Inquiry):
            verdict, shown = inquiries.verdict_for(action), inquiries.masked(action, place)
            return Rated(asker, placed.project, placed.branch, verdict, None, inquiry=shown)
        verdict, evidence = classify_with_evidence(action, place, self._facts, trace)
        if not asker.is_certain:
            verdict, evidence = uncertainty.doubted(verdict, evidence)
        indexes = self._rules, RuleIndex(placed.rules)
        rules = Rules(indexes, placed.project.project_id, asker.session_id)
        _, ruling, offers = assess(action, place, self._facts, rules, verdict, trace)
        too_large = verdict.reasons[0].rule == RULE_TOO_LARGE
        return Rated(
            asker, placed.project, placed.branch, verdict, evidence, too_large, ruling, offers
        )

"""The ledger's loop. It waits for its inbox and for the disk, and for nothing else."""

from collections.abc import Sequence

from msgspec.structs import replace

from actors.ledger.feed import Feed
from actors.ledger.journal import Journal
from actors.mailbox import Mailbox
from actors.ports import Clock, Entropy
from events.book import Book
from events.decide import after_stop, decide, resume
from events.messages import Committed, Finished, Ticketed, ToLedger
from events.policy import Policy
from events.stored import DecisionRefused, Event, Requested

_MAX_BATCH = 256


class Ledger:
    """A disk error ends `run`. A failed sync is never retried, since a second one can lie."""

    def __init__(
        self, inbox: Mailbox[ToLedger], feed: Feed, journal: Journal, clock: Clock, entropy: Entropy
    ) -> None:
        self._inbox = inbox
        self._feed = feed
        self._journal = journal
        self._clock = clock
        self._entropy = entropy
        self._book = Book()

    async def open(
        self, version: str, policy: Policy, closing: bool = False, was_stopped: bool = False
    ) -> None:
        torn = await self._journal.recover(self._book, self._clock.now().wall_ms)
        now = self._clock.now()
        events = resume(self._book, now, version, policy, torn)
        self._stage(events)
        if closing or was_stopped:  # In the same batch, so that no answer can come between.
            last = after_stop(self._book, closing)
            self._stage(last)
            events += last
        await self._journal.append(events, now.wall_ms)
        self._publish([self._book.snapshot(now.wall_ms)])

    async def run(self) -> None:
        while True:
            await self._commit(await self._inbox.receive_batch(_MAX_BATCH))
            if snapshot := await self._journal.roll_if_full(self._book, self._clock.now().wall_ms):
                self._book.apply(snapshot)
                self._publish([snapshot])

    async def _commit(self, messages: Sequence[ToLedger]) -> None:
        """Nobody hears an outcome until it is on disk. If cancelled, nobody hears it at all."""
        now = self._clock.now()
        batch: list[Event] = []
        finished = []
        for message in messages:
            events = decide(self._book, message, now, self._entropy.new_id)
            self._stage(events)  # Before the next message, or two replies could both win.
            batch += events
            if isinstance(message, Ticketed):
                refusals = (event.cause for event in events if isinstance(event, DecisionRefused))
                finished.append(Finished(message.ticket, next(refusals, None)))
        if batch:
            await self._journal.append(batch, now.wall_ms)
        self._publish(batch, finished)

    def _publish(self, batch: Sequence[Event], finished: Sequence[Finished] = ()) -> None:
        events = tuple(map(_without_evidence, batch))
        self._feed.publish(Committed(events, tuple(finished), self._journal.head))

    def _stage(self, events: Sequence[Event]) -> None:
        for event in events:
            self._book.apply(event)


def _without_evidence(event: Event) -> Event:
    """Evidence holds paths, and no follower needs it."""
    return replace(event, evidence=None) if isinstance(event, Requested) else event

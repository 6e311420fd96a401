"""Saving, removing and ending the person's rules, for the gateway, the CLI and the adapters."""

from collections.abc import Callable

import trio

from actors.mailbox import Mailbox
from actors.ports import Clock
from actors.transport.tickets import Tickets
from events.book import Book
from events.messages import DropRules, EditRules, ToLedger, ToRegistry
from events.standing import StandingRule
from events.stored import Decided

_LOOK_SECONDS = 20


class StandingRules:
    """Its async methods return why they failed, in words that name no path."""

    def __init__(
        self,
        book: Book,
        tickets: Tickets,
        registry: Mailbox[ToRegistry],
        ledger: Mailbox[ToLedger],
        clock: Clock,
    ) -> None:
        self._book = book
        self._tickets = tickets
        self._registry = registry
        self._ledger = ledger
        self._clock = clock

    async def run(self) -> None:
        """A request looks at the file anyway. This is for the lists that the person sees."""
        while True:
            await trio.sleep(_LOOK_SECONDS)
            await self.refresh()

    async def refresh(self) -> str | None:
        now = self._clock.now()
        await self._drop(lambda rule: rule.has_ended(now))
        return await self._tickets.run(self._registry, EditRules)

    async def save_those_added_by(self, approval_id: str) -> str | None:
        approval = self._book.find(approval_id)
        rules = approval.ending.rules if approval and isinstance(approval.ending, Decided) else ()
        lasting = tuple(rule for rule in rules if rule.until and not rule.session_id)
        if not lasting:
            return None
        return await self._tickets.run(self._registry, lambda ticket: EditRules(ticket, lasting))

    async def remove(self, rule_id: str) -> str | None:
        """One that is already gone is no failure."""
        rule = self._book.rules.get(rule_id)
        await self._drop(lambda rule: rule.id == rule_id)
        if rule is None or rule.session_id:
            return None
        failure = await self._tickets.run(
            self._registry, lambda ticket: EditRules(ticket, remove=(rule_id,))
        )
        return None if rule.until else failure  # It may never have reached the file.

    async def end_session(self, session_id: str) -> None:
        await self._drop(lambda rule: rule.session_id == session_id)

    async def _drop(self, is_over: Callable[[StandingRule], bool]) -> None:
        if over := tuple(rule.id for rule in self._book.temporary_rules.values() if is_over(rule)):
            await self._tickets.run(self._ledger, lambda ticket: DropRules(ticket, over))

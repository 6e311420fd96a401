"""Telling the person more about a waiting request, when they ask. It decides nothing."""

from collections.abc import Callable

from actors.ports import InThread
from actors.transport.refusals import Failed
from actors.transport.runs.sites import Sites, excerpts_for
from actors.transport.waiting.waiters import Waiters
from events.book import Book
from events.redaction import WINDOW
from events.wire.commands import DetailQuery

_CLAIM_UNITS = 600


class Showing:
    """A failure's message is for the person."""

    def __init__(
        self,
        book: Book,
        waiters: Waiters,
        sites: Sites,
        diffs_are_on: Callable[[], bool],
        in_thread: InThread,
    ) -> None:
        self._book = book
        self._waiters = waiters
        self._sites = sites
        self._diffs_are_on = diffs_are_on
        self._in_thread = in_thread

    async def show(self, query: DetailQuery) -> dict[str, object]:
        approval = self._book.find(query.approval_id)
        details = self._waiters.details_of(approval.request) if approval else None
        if approval is None or details is None:
            raise Failed("unknown_approval", "That request is no longer waiting.")
        if query.detail == "claim":
            text, units = details.claim, _CLAIM_UNITS
        elif details.diff is None:
            raise Failed("invalid_payload", "That request has no change to show.")
        elif not self._diffs_are_on():
            hint = "To turn them on, run `pagr diffs enable` there."
            raise Failed("capability_unsupported", f"Diffs are off on that machine. {hint}")
        elif approval.request.hints.secrets_touch:
            raise Failed("invalid_payload", "It touches a secrets file, which Pagr never shows.")
        else:
            text, units = str(await self._in_thread(details.diff)), WINDOW
        site = (await self._sites.find(project_id=approval.request.project_id)).site
        if site is None:
            raise Failed("provider_error", "Its project cannot be found.")
        shown = excerpts_for(site).of(text, units)
        return {"approvalId": query.approval_id, "text": shown, "isCut": shown.endswith(" […]")}

"""Telling the person, once, that a session waits on a request that is never texted."""

from pagr.gateway.context import Context
from pagr.gateway.conversation import wording
from pagr.gateway.conversation.model import Request, Text


class StallNotices:
    def __init__(self, context: Context, kind: str) -> None:
        self._context = context
        self._store = context.store
        self._kind = kind
        self._earlier_ms: int | None = None
        self.wake_ms: int | None = None  # When `due` must be asked again, as of its last call.

    def due(self) -> Request | None:
        now_ms = self._context.now_ms()
        stall = self._store.stalls.next(self._kind, now_ms)
        self.wake_ms = stall.due_ms if stall else None
        is_due = stall and (stall.due_ms <= now_ms or self._store.owner.settings().away)
        return stall.request if stall and is_due else None

    def text(self, request: Request) -> Text:
        is_smart = self._store.owner.settings().policy.smart_approvals_tier_a
        return wording.stalled(request, self._context.link_base(), is_smart)

    def mark_trying(self, request: Request) -> bool:
        """Before it is sent, so that a crash cannot make two. False if the request has ended."""
        now_ms = self._context.now_ms()
        if not self._store.stalls.mark_told(self._kind, request.id, now_ms):
            return False
        self._earlier_ms = self._store.asides.last_ms(self._kind, "notice")
        self._store.asides.note(self._kind, "notice", now_ms)
        return True

    def mark_not_sent(self, request: Request) -> None:
        self._store.stalls.mark_untold(self._kind, request.prompt.session_id)
        self._store.asides.note(self._kind, "notice", self._earlier_ms)

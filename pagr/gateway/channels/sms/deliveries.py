"""What became of the texts that were sent. Twilio's 201 means accepted, not delivered."""

import math
from collections import deque
from collections.abc import Collection
from typing import NamedTuple

import trio

from actors.bounded import Bounded
from pagr.gateway.channels.sms.api import Api, Query, TwilioMessage

_MOST_WATCHED = 500
_FETCHES_A_CHECK = 10
_PAGES_A_SEARCH = 4
_LONGEST_LIFE_SECONDS = 36_000  # Twilio tries for no longer, however long the request waits.
_LATE_REPORT_SECONDS = 60
_LONGEST_GAP_SECONDS = 60


class Failures(NamedTuple):
    sids: list[str]
    problem: str | None


class Deliveries:
    def __init__(self, api: Api) -> None:
        self._api = api
        self._watched = Bounded[str, float](_MOST_WATCHED)  # Until when: some never report.
        self._claimed: deque[str] = deque(maxlen=_MOST_WATCHED)
        self._has_resumed = False
        self._sent_at = 0.0
        self._checked_at = -math.inf

    @property
    def is_due(self) -> bool:
        """Most failures come within seconds, so checks thin out after that."""
        gap = min((self._checked_at - self._sent_at) / 4, _LONGEST_GAP_SECONDS)
        return trio.current_time() >= self._checked_at + gap

    def watch(self, sid: str, life_seconds: float) -> None:
        self._sent_at = trio.current_time()
        self._watched[sid] = self._sent_at + life_seconds + _LATE_REPORT_SECONDS
        self._claimed.append(sid)

    async def check(self) -> Failures:
        """Each failure is returned once. If this raises, nothing has been forgotten."""
        if self._has_resumed and not self._watched:
            return Failures([], None)
        listed = (await self._api.page(self._sent_to(self._api.config.phone))).messages
        known = {message.sid: message for message in listed}
        for sid in [sid for sid in self._watched if sid not in known][:_FETCHES_A_CHECK]:
            if record := await self._api.fetch(sid):
                known[sid] = record
            if sid in self._watched:  # To the back, so that each gets its turn.
                self._watched[sid] = self._watched.pop(sid)
        mended = set() if self._has_resumed else self._resume(listed)
        failed = [m for m in known.values() if m.sid in self._watched and m.problem]
        self._checked_at = now = trio.current_time()
        for sid, until in list(self._watched.items()):
            if now > until or (sid in known and (known[sid].has_arrived or known[sid].problem)):
                del self._watched[sid]
        problem = next((m.problem for m in failed if m.sid not in mended), None)
        return Failures([message.sid for message in failed], problem)

    async def find(self, to: str, bodies: Collection[str], seconds: float) -> TwilioMessage | None:
        """The newest text of the last `seconds` that says one of these, and has not failed."""
        began, query = trio.current_time(), self._sent_to(to)
        for _ in range(_PAGES_A_SEARCH):
            page = await self._api.page(query)
            since_ms = self._api.service_ms(seconds + trio.current_time() - began)
            recent = [m for m in page.messages if m.dates_ms and m.dates_ms[0] >= since_ms]
            for message in recent:
                is_ours = (message.direction, message.to) == ("outbound-api", to)
                is_free = message.sid not in self._claimed and not message.problem
                if is_ours and is_free and (message.body or "").strip() in bodies:
                    return message
            if page.next is None or not recent:
                break
            query = page.next
        return None

    def _resume(self, listed: list[TwilioMessage]) -> set[str]:
        """Watches what was sent before a restart. Returns all but the newest, as old news."""
        self._has_resumed, self._sent_at = True, trio.current_time()
        since_ms = self._api.service_ms(_LONGEST_LIFE_SECONDS)
        ours = [m for m in listed if m.direction == "outbound-api" and m.dates_ms]
        earlier = {m.sid for m in ours if m.dates_ms[0] >= since_ms} - self._watched.keys()
        self._watched |= dict.fromkeys(earlier, trio.current_time() + _LONGEST_LIFE_SECONDS)
        return earlier - {message.sid for message in ours[:1]}

    def _sent_to(self, phone: str) -> Query:
        # With no date filter, since a text that is still queued has no date_sent.
        return {"From": self._api.config.number, "To": phone}

"""The person's texts, from Twilio's list. A webhook adds only what the list does not hold."""

import re
from collections.abc import Iterable, Mapping
from datetime import UTC, datetime
from typing import Literal, NamedTuple

import trio

from pagr.gateway.channels.sms.api import Api, Query, TwilioMessage
from pagr.gateway.conversation.model import Inbound
from pagr.net.decoding import without_controls

Consent = Literal["in", "out"]

_OPT_OUT = ("STOP", "STOPALL", "UNSUBSCRIBE", "CANCEL", "END", "QUIT", "REVOKE", "OPTOUT")
_OPT_IN = ("START", "YES", "UNSTOP")
_SID = re.compile(r"(SM|MM)[0-9a-fA-F]{32}")
_DAY_MS = 86_400_000
_OVERLAP_MS = 3_600_000  # A row can turn up behind newer ones. No request lives longer than this.
_FURTHEST_AHEAD_MS = 600_000  # Of Twilio's own clock. Well within the overlap.
_PAGES_A_POLL = 5
_MOST_PAGES = 100  # Beyond this it is a flood, and only its newest texts are read.
_MOST_ANNOUNCED = 100
_FETCHES_A_POLL = 10
_LIST_LAG_SECONDS = 2


class _Announced(NamedTuple):
    text: str
    consent: Consent | None  # Advanced Opt-Out lets an account reserve words of its own.
    arrived: float


class TwilioInbox:
    """Its cursor is the date of the newest text that was read."""

    def __init__(self, api: Api) -> None:
        self._api = api
        self._cursor_ms = 0
        self._read: dict[str, int] = {}  # Dates by sid, within the overlap.
        self._announced: dict[str, _Announced] = {}
        # Pages come newest first, so nothing is handed over until the last has come.
        self._gathered: list[TwilioMessage] = []
        self._next_page: Query | None = None
        self._pages = 0

    @property
    def has_more(self) -> bool:
        return bool(self._next_page or self._announced)

    def announce(self, fields: Mapping[str, str]) -> bool:
        """Takes a webhook whose signature was good. Returns whether it is news."""
        config, sid = self._api.config, fields.get("MessageSid", "")
        parties = (fields.get("AccountSid"), fields.get("From"), fields.get("To"))
        if parties != (config.account_sid, config.phone, config.number) or "Body" not in fields:
            return False
        if not _SID.fullmatch(sid) or sid in self._read or sid in self._announced:
            return False
        if len(self._announced) < _MOST_ANNOUNCED:
            text, consent = (
                without_controls(fields["Body"]),
                consent_in(fields.get("OptOutType", "")),
            )
            self._announced[sid] = _Announced(text, consent, trio.current_time())
        return True

    async def has_unread(self) -> bool:
        page = await self._api.page(self._first_page())
        return self.has_more or any(map(self._is_unread, page.messages))

    async def read(self, cursor: str | None) -> tuple[list[Inbound], str | None]:
        """Oldest first. Each text comes again until it is marked as read."""
        self._cursor_ms = int(cursor or 0)
        listed = await self._list()
        if listed is None:
            return [], cursor
        known = {message.sid: message for message in reversed(listed)}
        unlisted = await self._look_up_announced(known)
        texts = [*map(self._inbound, known.values()), *unlisted]
        newest_ms = max([self._cursor_ms, *(message.dates_ms[0] for message in known.values())])
        return sorted(texts, key=lambda text: text.service_ms), str(newest_ms or "") or None

    def mark_read(self, texts: Iterable[Inbound]) -> None:
        self._read = {sid: ms for sid, ms in self._read.items() if ms >= self._floor_ms}
        for text in texts:
            self._read[text.id] = text.service_ms
            self._announced.pop(text.id, None)

    @property
    def _floor_ms(self) -> int:
        return self._cursor_ms - _OVERLAP_MS

    def _first_page(self) -> Query:
        # The filter is in whole days, so it asks for too much and the rest is cut here.
        since_ms = (self._floor_ms if self._cursor_ms else self._api.service_ms()) - _DAY_MS
        day = datetime.fromtimestamp(max(since_ms, 0) / 1000, UTC).date().isoformat()
        return {"To": self._api.config.number, "From": self._api.config.phone, "DateSent>": day}

    async def _list(self) -> list[TwilioMessage] | None:
        """What is unread, newest first, or None if there are more pages than one poll takes."""
        query, gathered, pages = self._next_page or self._first_page(), self._gathered, self._pages
        self._next_page, self._gathered, self._pages = None, [], 0  # An error starts it afresh.
        for _ in range(_PAGES_A_POLL):
            page, pages = await self._api.page(query), pages + 1
            gathered += filter(self._is_unread, page.messages)
            is_old = bool(page.messages) and all(map(self._is_old, page.messages))
            if page.next is None or is_old or pages >= _MOST_PAGES:
                return gathered
            query = page.next
        self._next_page, self._gathered, self._pages = query, gathered, pages
        return None

    async def _look_up_announced(self, known: dict[str, TwilioMessage]) -> list[Inbound]:
        """Adds to `known` those that Twilio has a record of, and returns the rest.

        A webhook has no date and can be replayed, so an old "yes" must get its own date back.
        """
        unlisted = []
        for sid in [sid for sid in self._announced if sid not in known][:_FETCHES_A_POLL]:
            record, (text, consent, arrived) = await self._api.fetch(sid), self._announced[sid]
            waited = trio.current_time() - arrived
            if record and self._is_text(record):
                known[sid] = record
            elif record:  # If it is still being received, the list will bring it.
                del self._announced[sid]
            elif waited >= _LIST_LAG_SECONDS:
                phone, arrived_ms = self._api.config.phone, self._api.service_ms(waited)
                consent = consent or consent_in(text)
                unlisted.append(Inbound(sid, phone, text, arrived_ms, consent=consent))
        return unlisted

    def _is_text(self, message: TwilioMessage) -> bool:
        config = self._api.config
        facts = (message.direction, message.status, message.sender, message.to)
        is_theirs = facts == ("inbound", "received", config.phone, config.number)
        # A date in the future would take the cursor past every text that is still to come.
        latest_ms = self._api.service_ms() + _FURTHEST_AHEAD_MS
        return is_theirs and any(date_ms <= latest_ms for date_ms in message.dates_ms)

    def _is_old(self, message: TwilioMessage) -> bool:
        dates = message.dates_ms
        return message.sid in self._read or (bool(dates) and dates[0] < self._floor_ms)

    def _is_unread(self, message: TwilioMessage) -> bool:
        return self._is_text(message) and not self._is_old(message)

    def _inbound(self, message: TwilioMessage) -> Inbound:
        text, announced = without_controls(message.body or ""), self._announced.get(message.sid)
        consent = (announced.consent if announced else None) or consent_in(text)
        phone = self._api.config.phone
        return Inbound(message.sid, phone, text, message.dates_ms[0], consent=consent)


def consent_in(text: str) -> Consent | None:
    """A reserved word counts only as the whole message."""
    word = text.strip().upper()
    return "out" if word in _OPT_OUT else "in" if word in _OPT_IN else None

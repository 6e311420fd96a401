"""Twilio's Messages resource: create, fetch and list."""

from collections.abc import Mapping
from contextlib import suppress
from email.utils import mktime_tz, parsedate_tz
from typing import Annotated, NamedTuple, TypeVar
from urllib.parse import parse_qsl

import httpx
import trio
from msgspec import Meta, Raw, Struct, field

from events.base import Value
from pagr.gateway.channels.base import ChannelError
from pagr.gateway.channels.reaching import reaching
from pagr.gateway.channels.sms.errors import delivery_problem, refusal
from pagr.net.decoding import LAST_SECOND, decode, decode_part
from pagr.net.http import http_client
from pagr.system.clock import wall_ms

T = TypeVar("T")
Query = Mapping[str, str]

_CALL_SECONDS = 15
_LONGEST_VALIDITY_SECONDS = 36_000
_PAGE_SIZE = 50
_CLOCKS_AGREE_MS = 2000  # The Date header is to the second, and is a moment old when it comes.


class TwilioConfig(Value, frozen=True):
    api_url: str
    account_sid: str
    token: str
    number: str  # The account's own, in E.164.
    phone: str  # The person's.
    per_second: float = 1
    webhook: bool = False  # Twilio is set to call us, so polling is only a safety net.


class TwilioMessage(Struct):
    sid: Annotated[str, Meta(pattern=r"\A\w{1,64}\Z")]  # It becomes part of a URL's path.
    status: str = ""
    direction: str = ""
    sender: str | None = field(default=None, name="from")
    to: str | None = None
    body: str | None = None
    date_created: str | None = None
    date_sent: str | None = None
    error_code: int | None = None

    @property
    def dates_ms(self) -> list[int]:
        """Earliest first."""
        return sorted(filter(None, map(_read_date, (self.date_created, self.date_sent))))

    @property
    def has_arrived(self) -> bool:
        return self.status in ("delivered", "read")

    @property
    def problem(self) -> str | None:
        has_failed = self.status in ("failed", "undelivered", "canceled", "partially_delivered")
        return delivery_problem(self.error_code) if has_failed else None


class Page(NamedTuple):
    messages: list[TwilioMessage]  # Newest first.
    next: Query | None


class _Listing(Struct):
    messages: list[Raw]  # Read one by one, so that an odd row cannot hold up the rest.
    next_page_uri: str | None = None


class _Complaint(Struct):
    code: int | None = None
    message: str = ""


class Api:
    def __init__(self, config: TwilioConfig) -> None:
        self.config = config
        self._clock_offset_ms = 0
        self._http = http_client(
            f"{config.api_url.rstrip('/')}/2010-04-01/Accounts/{config.account_sid}/",
            _CALL_SECONDS,
            auth=(config.account_sid, config.token),
        )

    async def aclose(self) -> None:
        await self._http.aclose()

    def service_ms(self, seconds_ago: float = 0) -> int:
        """The date that Twilio would have given a message then, even if our clock is wrong."""
        return int((wall_ms() + self._clock_offset_ms) / 1000 - seconds_ago) * 1000

    async def create(self, to: str, body: str, life_seconds: int) -> TwilioMessage:
        validity = min(max(life_seconds, 1), _LONGEST_VALIDITY_SECONDS)
        form = {"To": to, "From": self.config.number, "Body": body, "ValidityPeriod": str(validity)}
        message = self._read(await self._request("POST", "Messages.json", form=form), TwilioMessage)
        if message.problem:
            raise ChannelError(message.problem, message_rejected=True)
        return message

    async def fetch(self, sid: str) -> TwilioMessage | None:
        """None if there is no such record. One that cannot be read says nothing but its sid."""
        reply = await self._request("GET", f"Messages/{sid}.json")
        if reply.status_code == 404:
            return None
        return decode_part(self._read(reply, Raw), TwilioMessage, strict=False) or TwilioMessage(
            sid
        )

    async def page(self, query: Query) -> Page:
        reply = await self._request("GET", "Messages.json", {"PageSize": str(_PAGE_SIZE), **query})
        listing = self._read(reply, _Listing)
        rows = (decode_part(row, TwilioMessage, strict=False) for row in listing.messages)
        messages = [message for message in rows if message]
        # Only the link's query is used, so the token goes nowhere but to the API's own address.
        following = dict(parse_qsl((listing.next_page_uri or "").partition("?")[2]))
        return Page(messages, {**query, **following} if following else None)

    async def _request(
        self, method: str, path: str, query: Query | None = None, form: Query | None = None
    ) -> httpx.Response:
        # httpx's own limit restarts with each byte.
        with reaching("Twilio", is_send=method == "POST"), trio.fail_after(2 * _CALL_SECONDS):
            reply = await self._http.request(method, path, params=query, data=form)
        if date_ms := _read_date(reply.headers.get("date")):
            offset_ms = date_ms - wall_ms()
            self._clock_offset_ms = 0 if -_CLOCKS_AGREE_MS < offset_ms <= 0 else offset_ms
        return reply

    def _read(self, reply: httpx.Response, shape: type[T]) -> T:
        status, is_send = reply.status_code, reply.request.method == "POST"
        if reply.is_success:
            if (result := decode(reply.content, shape, strict=False)) is None:
                problem = f"the answer is not from Twilio's API (HTTP {status})"
                raise ChannelError(problem, maybe_sent=is_send)
            return result
        complaint = decode(reply.content, _Complaint, strict=False) or _Complaint()
        advice = reply.headers.get("retry-after", "")
        retry_after = float(advice) if advice.isascii() and advice.isdigit() else None
        detail = complaint.message.replace(self.config.token, "…")
        raise refusal(status, complaint.code, detail, retry_after, is_send)


def _read_date(text: str | None) -> int | None:
    with suppress(ValueError, OverflowError):
        if (parts := parsedate_tz(text or "")) and 0 <= (
            seconds := mktime_tz(parts)
        ) <= LAST_SECOND:
            return seconds * 1000
    return None

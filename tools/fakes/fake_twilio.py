"""Twilio's Messages API on loopback, with its documented limits, paging and reserved words.

To try it by hand: `python -m tools.fakes.fake_twilio`. It prints what Pagr sends, and each line
that you type reaches Pagr as a text.
"""

import argparse
import base64
import json
import re
import secrets
import sys
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from email.utils import format_datetime, formatdate, parsedate_to_datetime
from typing import Any, NamedTuple
from urllib.parse import parse_qsl, urlencode, urlsplit

import httpx
from twilio.request_validator import RequestValidator  # type: ignore[import-untyped]

from tools.fakes.loopback import LoopbackHandler, LoopbackServer
from tools.fakes.mangling import mangled

Json = dict[str, Any]
Params = dict[str, str]

NUMBER = "+14155550100"
PERSON = "+14155550123"
STRANGER = "+14155550199"

_MAX_UNITS = 1600
_E164 = re.compile(r"\+[1-9][0-9]{6,14}")
_OPT_OUT = {"stop", "stopall", "unsubscribe", "cancel", "end", "quit", "revoke", "optout"}
_OPT_IN = {"start", "yes", "unstop"}
# Twilio has more. These are the ones that this server acts on.
_CREATE_FIELDS = {"To", "From", "Body", "ValidityPeriod"}
_LIST_FIELDS = {"To", "From", "DateSent", "DateSent<", "DateSent>", "PageSize", "Page", "PageToken"}


class _ApiError(Exception):
    def __init__(self, status: int, code: int, message: str) -> None:
        self.status = status
        more_info = f"https://www.twilio.com/docs/errors/{code}"
        self.body = {"code": code, "message": message, "more_info": more_info, "status": status}


class _Fault(NamedTuple):
    error: _ApiError
    takes_effect: bool


class FakeTwilio(LoopbackServer):
    def __init__(self, port: int = 0, on_text: Callable[[Json], None] | None = None) -> None:
        self.account_sid = "AC" + secrets.token_hex(16)
        self.token = secrets.token_hex(16)
        self.messages: list[Json] = []  # In both directions, oldest first.
        self.calls: list[tuple[str, Params]] = []  # Each a "create", a "list" or a "fetch".
        self.violations: list[str] = []
        self.opted_out: set[str] = set()
        self.mangling: dict[bytes, bytes] = {}  # In each answer, a key gives way to its value.
        self.is_trial = False
        self.is_holding = False  # New messages stay queued until `settle`.
        self.delivery_error: int | None = None  # New messages are accepted, and then fail so.
        self.clock_offset = 0.0
        self.link_host = ""  # Goes before each next_page_uri.
        self.webhook_url: str | None = None
        self._root = f"/2010-04-01/Accounts/{self.account_sid}/Messages"
        self._on_text = on_text or (lambda message: None)
        self._changed = threading.Condition()  # Guards all the state.
        self._faults: defaultdict[str, deque[_Fault]] = defaultdict(deque)
        super().__init__(_Handler, port)

    @property
    def delivered(self) -> list[Json]:
        """What Pagr sent that reached a phone, oldest first."""
        wanted = ("outbound-api", "delivered")
        return [m for m in self.messages if (m["direction"], m["status"]) == wanted]

    def now(self) -> float:
        return time.time() + self.clock_offset

    def say(self, text: str, *, sender: str = PERSON, ago: float = 0, listed: bool = True) -> Json:
        """A text from a phone. It is also posted to `webhook_url`, if that is set."""
        with self._changed:
            message = self._message("inbound", "received", sender, NUMBER, text, ago)
            if listed:
                self.messages.append(message)
            word = text.strip().lower()
            if word in _OPT_OUT:
                self.opted_out.add(sender)
                self._auto_reply(sender, "You have been unsubscribed. Reply START to resubscribe.")
            elif word in _OPT_IN and sender in self.opted_out:
                self.opted_out.remove(sender)
                self._auto_reply(sender, "You have been resubscribed.")
            elif word in ("help", "info"):
                self._auto_reply(sender, "Reply STOP to unsubscribe.")
        if self.webhook_url:
            with suppress(httpx.TransportError):  # As with Twilio, only the list has it then.
                self.call_webhook(self.webhook_url, message)
        return message

    def webhook_fields(self, message: Json) -> Params:
        return {
            "MessageSid": message["sid"],
            "SmsSid": message["sid"],
            "AccountSid": self.account_sid,
            "From": message["from"],
            "To": message["to"],
            "Body": message["body"],
            "NumMedia": "0",
            "ToCity": "",
            "ApiVersion": "2010-04-01",
        }

    def sign(self, url: str, fields: Params) -> Params:
        """The header, as Twilio's own SDK computes it."""
        return {"X-Twilio-Signature": RequestValidator(self.token).compute_signature(url, fields)}

    def call_webhook(self, url: str, message: Json, signed_url: str = "") -> httpx.Response:
        """`signed_url` is the public address of a proxy that passed the call on to `url`."""
        fields = self.webhook_fields(message)
        headers = self.sign(signed_url or url, fields)
        return httpx.post(url, data=fields, headers=headers, timeout=15, trust_env=False)

    def settle(self, message: Json, error_code: int | None = None) -> None:
        """Deliver a queued message, or fail it."""
        with self._changed:
            status = "undelivered" if error_code else "delivered"
            message.update(status=status, error_code=error_code, date_sent=self._date())
            self._on_text(message)
            self._changed.notify_all()

    def fail_next(self, call: str, status: int, code: int = 0, takes_effect: bool = False) -> None:
        if call not in ("create", "list", "fetch"):
            raise ValueError(f"{call} is not create, list or fetch")
        with self._changed:
            error = _ApiError(status, code or 20000 + status, "This call was made to fail")
            self._faults[call].append(_Fault(error, takes_effect))

    def wait_for(self, substring: str, after: int = 0, patience: float = 30) -> Json:
        """The first message in `delivered[after:]` whose body holds `substring`."""

        def first() -> Json | None:
            return next((m for m in self.delivered[after:] if substring in m["body"]), None)

        with self._changed:
            if found := self._changed.wait_for(first, patience):
                return found
            texts = [message["body"] for message in self.delivered[after:]]
            raise TimeoutError(f"no {substring!r} in {texts}; violations: {self.violations}")

    def respond(self, method: str, target: str, auth: str, form: str | None) -> tuple[int, bytes]:
        """`form` is None if the body is not one."""
        with self._changed:
            try:
                reply = self._call(method, target, auth, form)
            except _ApiError as error:
                return error.status, json.dumps(error.body).encode()
            status = 201 if method == "POST" else 200
            return status, mangled(json.dumps(reply).encode(), self.mangling)

    def _call(self, method: str, target: str, auth: str, form: str | None) -> Json:
        credentials = base64.b64encode(f"{self.account_sid}:{self.token}".encode()).decode()
        if auth != f"Basic {credentials}":
            raise _ApiError(401, 20003, "Authenticate")
        url = urlsplit(target)
        one = re.fullmatch(rf"{self._root}/(\w+)\.json", url.path)
        if one and method == "GET":
            call, act, params = "fetch", self._fetch, {"Sid": one[1]}
        elif url.path != f"{self._root}.json":
            raise self._violation(20404, f"{method} {url.path} is not a resource", 404)
        elif method == "GET":
            call, act, params = "list", self._list, self._params(url.query, _LIST_FIELDS)
        elif form is None:
            raise self._violation(20001, "the body is not a form")
        else:
            call, act, params = "create", self._create, self._params(form, _CREATE_FIELDS)
        self.calls.append((call, params))
        if self._faults[call]:
            fault = self._faults[call].popleft()
            if fault.takes_effect:
                act(params)
            raise fault.error
        return act(params)

    def _violation(self, code: int, problem: str, status: int = 400) -> _ApiError:
        self.violations.append(problem)
        return _ApiError(status, code, problem)

    def _params(self, encoded: str, known: set[str]) -> Params:
        params = dict(parse_qsl(encoded, keep_blank_values=True))
        if unknown := params.keys() - known:
            raise self._violation(20001, f"unknown parameters: {sorted(unknown)}")
        return params

    def _number(self, params: Params, name: str, default: int, most: int) -> int:
        given = params.get(name, str(default))
        if not (given.isdigit() and 1 <= int(given) <= most):
            raise self._violation(20001, f"{name} must be from 1 to {most}, not {given}")
        return int(given)

    def _create(self, params: Params) -> Json:
        to, sender, body = (params.get(name, "") for name in ("To", "From", "Body"))
        self._number(params, "ValidityPeriod", 36_000, 36_000)
        if not body.strip():
            raise self._violation(21602, "the body is empty")
        if len(body.encode("utf-16-le")) // 2 > _MAX_UNITS:
            raise self._violation(21617, f"the body exceeds {_MAX_UNITS} characters")
        if not _E164.fullmatch(to):
            raise self._violation(21211, f"To is not in E.164: {to}")
        if not _E164.fullmatch(sender):
            raise self._violation(21212, f"From is not in E.164: {sender}")
        if sender != NUMBER:
            raise _ApiError(400, 21606, "From is not an SMS-capable number of this account")
        if self.is_trial:
            raise _ApiError(400, 572006, "Trial accounts can only use predefined templates")
        if to in self.opted_out:
            raise _ApiError(400, 21610, "Attempt to send to unsubscribed recipient")
        message = self._message("outbound-api", "queued", sender, to, body)
        self.messages.append(message)
        accepted = dict(message)
        if not self.is_holding:
            self.settle(message, self.delivery_error)
        return accepted

    def _fetch(self, params: Params) -> Json:
        for message in self.messages:
            if message["sid"] == params["Sid"]:
                return message
        raise _ApiError(404, 20404, "The requested resource was not found")

    def _list(self, params: Params) -> Json:
        size, page = self._number(params, "PageSize", 50, 1000), int(params.get("Page", 0))
        ordered = sorted(self.messages, key=lambda m: _moment(m["date_sent"] or m["date_created"]))
        rows = [message for message in reversed(ordered) if self._matches(message, params)]
        if token := params.get("PageToken"):  # It names the last row seen, so new ones shift none.
            tokens = [f"PA{row['sid']}" for row in rows]
            if token not in tokens:
                raise self._violation(20001, "PageToken is not one that was given out")
            rows = rows[tokens.index(token) + 1 :]
        filters = {name: params[name] for name in params if name not in ("Page", "PageToken")}

        def uri(**more: object) -> str:
            return f"{self._root}.json?{urlencode(filters | {'PageSize': size} | more)}"

        shown, following = rows[:size], None
        if len(rows) > size:
            following = self.link_host + uri(Page=page + 1, PageToken=f"PA{shown[-1]['sid']}")
        return {
            "messages": shown,
            "page": page,
            "page_size": size,
            "start": page * size,
            "end": page * size + max(len(shown) - 1, 0),
            "uri": uri(Page=page),
            "first_page_uri": uri(Page=0),
            "previous_page_uri": uri(Page=page - 1) if page else None,
            "next_page_uri": following,
        }

    def _matches(self, message: Json, params: Params) -> bool:
        """Dates are compared as whole days in GMT, and a message with none matches no date."""
        day = _moment(message["date_sent"]).date().isoformat() if message["date_sent"] else ""
        for name in ("DateSent", "DateSent<", "DateSent>"):
            if name not in params:
                continue
            if not re.fullmatch(r"\d{4}-\d\d-\d\d", asked := params[name]):
                raise self._violation(20001, f"{name} is not YYYY-MM-DD: {asked}")
            if not (day and {"<": day <= asked, ">": day >= asked}.get(name[-1], day == asked)):
                return False
        return all(params[name] == message[name.lower()] for name in params.keys() & {"To", "From"})

    def _auto_reply(self, to: str, body: str) -> None:
        self.messages.append(self._message("outbound-reply", "delivered", NUMBER, to, body))
        self._on_text(self.messages[-1])

    def _date(self, ago: float = 0) -> str:
        return format_datetime(datetime.fromtimestamp(self.now() - ago, UTC))

    def _message(
        self, direction: str, status: str, sender: str, to: str, body: str, ago: float = 0
    ) -> Json:
        sid, date = "SM" + secrets.token_hex(16), self._date(ago)
        return {
            "sid": sid,
            "account_sid": self.account_sid,
            "messaging_service_sid": None,
            "api_version": "2010-04-01",
            "direction": direction,
            "status": status,
            "from": sender,
            "to": to,
            "body": body,
            "num_media": "0",
            "num_segments": str(_segments(body)),
            "date_created": date,
            "date_updated": date,
            "date_sent": None if status == "queued" else date,
            "error_code": None,
            "error_message": None,
            "price": None,
            "price_unit": "USD",
            "uri": f"{self._root}/{sid}.json",
            "subresource_uris": {"media": f"{self._root}/{sid}/Media.json"},
        }


def _moment(date: str) -> datetime:
    return parsedate_to_datetime(date)


def _segments(body: str) -> int:
    """Roughly: ASCII stands in for GSM-7."""
    alone, each = (160, 153) if body.isascii() else (70, 67)
    units = len(body.encode("utf-16-le")) // 2
    return 1 if units <= alone else -(-units // each)


class _Handler(LoopbackHandler):
    server: FakeTwilio

    def serve(self, body: bytes) -> None:
        is_form = self.headers.get_content_type() == "application/x-www-form-urlencoded"
        auth, form = self.headers.get("Authorization", ""), body.decode() if is_form else None
        self.reply(*self.server.respond(self.command, self.path, auth, form))

    def date_time_string(self, timestamp: float | None = None) -> str:
        return formatdate(self.server.now(), usegmt=True)


def _show(message: Json) -> None:
    print(f"\n[segments: {message['num_segments']}]\n{message['body']}\n", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Serve a fake Twilio on loopback.")
    parser.add_argument("--port", type=int, default=0)
    parser.add_argument("--webhook", metavar="URL", help="Also post each typed line there.")
    options = parser.parse_args()
    with FakeTwilio(options.port, _show) as twilio, suppress(KeyboardInterrupt):
        twilio.webhook_url = options.webhook
        print(
            "In another terminal, run:\n\n"
            f"  PAGR_TWILIO_TOKEN={twilio.token} pagr channel add sms --from {NUMBER}"
            f" --to {PERSON} --account-sid {twilio.account_sid} --api-url {twilio.url}\n\n"
            "Then type its code here. Ctrl-D stops the server.",
            flush=True,
        )
        for line in filter(None, map(str.strip, sys.stdin)):
            twilio.say(line)
    for violation in twilio.violations:
        print(f"violation: {violation}", file=sys.stderr)


if __name__ == "__main__":
    main()

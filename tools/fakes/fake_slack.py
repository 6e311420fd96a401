"""A Slack workspace on loopback, with one app, that holds Pagr to the documented limits."""

import html
import json
import math
import re
import secrets
import time
from collections import defaultdict, deque
from contextlib import suppress
from urllib.parse import parse_qsl, urlsplit

from tools.fakes.loopback import LoopbackHandler, LoopbackServer
from tools.fakes.slack_rules import ARGUMENTS, Json, message_problems
from tools.fakes.slack_sockets import Delivery, Sockets

PERSON, STRANGER, BOT = "U0PERSON01", "U0STRANGER", "U0PAGRBOT1"

_BURST = 3  # Slack lets a short burst pass, and does not say how short.
_UPDATES_A_MINUTE = 50
_SCOPES = {
    "conversations.open": "im:write",
    "conversations.history": "im:history",
    "conversations.replies": "im:history",
    "chat.postMessage": "chat:write",
    "chat.update": "chat:write",
    "apps.connections.open": "connections:write",
}
_LINKED = re.compile(r"(https?://[^\s|]+)|([\w.]+@[\w.]+\.com)\b|\b([\w.]+\.(?:com|io|sh|py))\b")


class _ApiError(Exception):
    def __init__(self, error: str, status: int = 200, retry_after: int | None = None) -> None:
        self.error, self.status, self.retry_after = error, status, retry_after


def chat_of(user: str) -> str:
    return f"D{user[1:]}"


def marked_up(typed: str) -> str:
    """As Slack passes on what a person typed."""

    def link(found: re.Match[str]) -> str:
        scheme = "mailto:" if found[2] else "http://"
        return f"<{found[0]}>" if found[1] else f"<{scheme}{found[0]}|{found[0]}>"

    text = _LINKED.sub(link, html.escape(typed, quote=False))
    return text.replace("👍", ":+1:").replace("👎", ":-1:")


class FakeSlack(LoopbackServer):
    def __init__(self) -> None:
        self.bot_token = f"xoxb-1-2-{secrets.token_hex(12)}"
        self.app_token = f"xapp-1-A0PAGR-3-{secrets.token_hex(32)}"
        self.revoked: set[str] = set()
        self.scopes = set(_SCOPES.values())
        self.sent: list[Json] = []
        self.edits: list[Json] = []
        self.messages: defaultdict[str, list[Json]] = defaultdict(list)  # By chat, oldest first.
        self.violations: list[str] = []
        self.per_second = math.inf  # Posts to one chat. Slack's own limit is 1.
        self.repeats = False  # Whether each event and press comes twice.
        self.socket_url: str | None = None  # To hand out in place of its own.
        self.sockets = Sockets(self.violations)
        self._lock = self.sockets.changed
        self._tickets: set[str] = set()
        self._failures: defaultdict[str, deque[_ApiError]] = defaultdict(deque)
        self._rested_at: defaultdict[str, float] = defaultdict(float)
        self._last_microsecond = 0
        super().__init__(_Handler)
        self.api_url = f"{self.url}/api"

    def __exit__(self, *exc_info: object) -> None:
        self.sockets.cut()
        super().__exit__(*exc_info)

    def say(self, typed: str, user: str = PERSON, **fields: object) -> Delivery:
        with self._lock:
            message = {"user": user, "text": marked_up(typed), "ts": self._next_ts()}
            return self._tell(chat_of(user), message | fields)

    def press(self, ts: str, value: str, user: str = PERSON, chat: str = "") -> Delivery:
        """It is lost if nothing is connected. As in Slack, the person would see that it failed."""
        with self._lock:
            chat = chat or chat_of(user)
            action = {"type": "button", "action_id": "a", "value": value}
            payload = {
                "type": "block_actions",
                "user": {"id": user, "team_id": "T0TEAM"},
                "channel": {"id": chat, "name": "directmessage"},
                "container": {"type": "message", "message_ts": ts, "channel_id": chat},
                "actions": [action | {"action_ts": self._next_ts()}],
            }
            return self._deliver("interactive", payload)

    def fail_next(
        self, method: str, error: str, status: int = 200, retry_after: int | None = None
    ) -> None:
        self._failures[method].append(_ApiError(error, status, retry_after))

    def take_ticket(self, path: str) -> bool:
        """A socket's address works once."""
        ticket = dict(parse_qsl(urlsplit(path).query)).get("ticket", "")
        with self._lock, suppress(KeyError):
            self._tickets.remove(ticket)
            return True
        return False

    def call(self, method: str, token: str, params: Json, host: str) -> Json:
        with self._lock:
            self._check(method, token, params)
            if self._failures[method]:
                raise self._failures[method].popleft()
            match method:
                case "auth.test":
                    return {"team": "Acme", "user": "pagr", "user_id": BOT, "bot_id": "B0PAGR"}
                case "apps.connections.open":
                    self._tickets.add(ticket := f"ticket-{secrets.token_hex(16)}")
                    scheme = "ws" if host.startswith("127.0.0.1") else "wss"
                    return {"url": self.socket_url or f"{scheme}://{host}/link/?ticket={ticket}"}
                case "conversations.open":
                    if params.get("users") not in (PERSON, STRANGER):
                        raise _ApiError("user_not_found")
                    return {"channel": {"id": chat_of(params["users"])}}
                case "conversations.history" | "conversations.replies":
                    return {"messages": self._history(params), "has_more": False}
                case _:
                    return self._write(method, params)

    def _check(self, method: str, token: str, params: Json) -> None:
        if method not in ARGUMENTS:
            self._refuse("unknown_method", method)
        if token in self.revoked:
            raise _ApiError("token_revoked")
        if token not in (self.bot_token, self.app_token):
            raise _ApiError("invalid_auth" if token else "not_authed")
        if (token == self.app_token) != (method == "apps.connections.open"):
            self._refuse("not_allowed_token_type", method)
        if method in _SCOPES and _SCOPES[method] not in self.scopes:
            raise _ApiError("missing_scope")
        if unknown := params.keys() - ARGUMENTS[method]:
            self._refuse("invalid_arguments", f"{method} takes no {unknown}")

    def _refuse(self, error: str, why: str) -> None:
        self.violations.append(f"{error}: {why}")
        raise _ApiError(error)

    def _write(self, method: str, params: Json) -> Json:
        chat = params.get("channel", "")
        if chat not in (chat_of(PERSON), chat_of(STRANGER)):
            self._refuse("channel_not_found", chat)
        for error, why in message_problems(params):
            self._refuse(error, why)
        message = {"user": BOT, "bot_id": "B0PAGR", "text": params.get("text", "")}
        if method == "chat.postMessage":
            self._limit_rate(chat, 1 / self.per_second)
            ts = self._next_ts()
            self.sent.append(params | {"ts": ts})
            self._tell(chat, message | {"ts": ts})  # An app hears its own messages too.
        else:
            self._limit_rate(method, 60 / _UPDATES_A_MINUTE / self.per_second)
            ts = params.get("ts", "")
            if not any((sent["channel"], sent["ts"]) == (chat, ts) for sent in self.sent):
                raise _ApiError("message_not_found")
            self.edits.append(params)
            change = {"subtype": "message_changed", "message": message | {"ts": ts}}
            self._tell(chat, change | {"ts": self._next_ts()})
        return {"channel": chat, "ts": ts, "message": message}

    def _history(self, params: Json) -> list[Json]:
        """A chat's history leaves out the replies in its threads."""
        chat, oldest = self.messages[params["channel"]], float(params.get("oldest", 0))
        if "ts" in params:
            found = [message for message in chat if message.get("thread_ts") == params["ts"]]
        else:
            found = [m for m in reversed(chat) if m.get("thread_ts", m["ts"]) == m["ts"]]
        return [m for m in found if float(m["ts"]) > oldest][: int(params.get("limit", 100))]

    def _limit_rate(self, what: str, seconds_each: float) -> None:
        now = time.monotonic()
        early = self._rested_at[what] - (_BURST - 1) * seconds_each - now
        if early > 0:
            raise _ApiError("ratelimited", 429, math.ceil(early))
        self._rested_at[what] = max(self._rested_at[what], now) + seconds_each

    def _next_ts(self) -> str:
        self._last_microsecond = max(self._last_microsecond + 1, time.time_ns() // 1000)
        return "{}.{:06}".format(*divmod(self._last_microsecond, 1_000_000))

    def _tell(self, chat: str, message: Json) -> Delivery:
        event = {"type": "message", "channel": chat, "channel_type": "im"} | message
        kept = self.messages[event["channel"]]
        for parent in (earlier for earlier in kept if earlier["ts"] == event.get("thread_ts")):
            parent |= {"thread_ts": parent["ts"], "latest_reply": event["ts"]}
        if event.get("subtype") != "message_changed":
            kept.append({key: event[key] for key in event.keys() - {"channel", "channel_type"}})
        callback = {"type": "event_callback", "event_id": f"Ev{secrets.token_hex(6).upper()}"}
        return self._deliver("events_api", callback | {"team_id": "T0TEAM", "event": event})

    def _deliver(self, kind: str, payload: Json) -> Delivery:
        if self.repeats:
            self.sockets.deliver(kind, payload)
        return self.sockets.deliver(kind, payload)


class _Handler(LoopbackHandler):
    server: FakeSlack

    def serve(self, body: bytes) -> None:
        if "Upgrade" not in self.headers:
            self._serve_call(body)
        elif self.server.take_ticket(self.path):
            headers = "".join(f"{name}: {value}\r\n" for name, value in self.headers.items())
            request = f"{self.requestline}\r\n{headers}\r\n"
            self.server.sockets.serve(self.connection, request.encode())
        else:
            self.reply(401, b"invalid ticket", "text/plain")

    def _serve_call(self, body: bytes) -> None:
        slack, is_json = self.server, self.headers.get_content_type() == "application/json"
        params = json.loads(body or b"{}") if is_json else dict(parse_qsl(body.decode()))
        token = self.headers.get("Authorization", "").removeprefix("Bearer ")
        headers = {"Content-Type": "application/json; charset=utf-8"}
        try:
            method = self.path.removeprefix("/api/")
            status, answer = (
                200,
                {"ok": True} | slack.call(method, token, params, self.headers["Host"]),
            )
            headers["x-oauth-scopes"] = ",".join(sorted(slack.scopes - {"connections:write"}))
        except _ApiError as error:
            status, answer = error.status, {"ok": False, "error": error.error}
            if error.retry_after is not None:
                headers["Retry-After"] = str(error.retry_after)
        encoded = json.dumps(answer).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            for header in (headers | {"Content-Length": str(len(encoded))}).items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(encoded)

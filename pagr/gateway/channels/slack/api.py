"""Calls to Slack's Web API."""

import re
from typing import NamedTuple, TypeVar

import httpx
import msgspec
from msgspec import Raw, Struct

from events.base import Value
from events.text import one_line
from pagr.gateway.channels.base import ChannelError
from pagr.gateway.channels.reaching import reaching
from pagr.gateway.channels.slack.timestamps import Timestamp
from pagr.net.decoding import decode
from pagr.net.http import http_client

T = TypeVar("T")

AGAIN = "run `pagr channel add slack` again"

_CALL_SECONDS = 15
_CONNECT = "apps.connections.open"  # The one call that takes the app-level token.
_BAD_TOKEN = {
    "account_inactive",
    "invalid_auth",
    "not_allowed_token_type",
    "not_authed",
    "token_expired",
    "token_revoked",
}
_NO_CHAT = {
    "cannot_dm_bot",
    "channel_not_found",
    "is_archived",
    "restricted_action",
    "user_disabled",
    "user_not_found",
    "user_not_visible",
}
_BAD_MESSAGE = {
    "cant_update_message",
    "edit_window_closed",
    "invalid_arguments",
    "invalid_blocks",
    "invalid_blocks_format",
    "message_not_found",
    "msg_blocks_too_long",
    "msg_too_long",
    "no_text",
}
_PERHAPS_DONE = {"fatal_error", "internal_error", "request_timeout"}


class SlackConfig(Value, frozen=True):
    api_url: str
    bot_token: str
    app_token: str
    per_second: float = 1


class Bot(NamedTuple):
    name: str
    workspace: str
    scopes: list[str]  # Empty if Slack did not say.


class _Verdict(Struct):
    ok: bool
    error: str = ""


class _Identity(Struct):
    user: str = "the app"
    team: str = "Slack"


class _Address(Struct):
    url: str


class _Conversation(Struct):
    id: str


class _Opened(Struct):
    channel: _Conversation


class _Posted(Struct):
    ts: Timestamp


class _Page(Struct):
    messages: list[Raw]


class SlackApi:
    def __init__(self, config: SlackConfig) -> None:
        self._config = config
        self._http = http_client(f"{config.api_url.rstrip('/')}/", _CALL_SECONDS)
        self._chats: dict[str, str] = {}

    async def aclose(self) -> None:
        await self._http.aclose()

    async def bot(self) -> Bot:
        reply = await self._request("auth.test", {})
        found = _read("auth.test", reply, _Identity)
        scopes = re.findall(r"[^\s,]+", reply.headers.get("X-OAuth-Scopes", ""))
        return Bot(one_line(found.user, 80), one_line(found.team, 80), scopes)

    async def socket_address(self) -> str:
        """A secret, good for one connection."""
        return (await self._call(_CONNECT, {}, _Address)).url

    async def post(self, person: str, content: dict[str, object]) -> Timestamp:
        content = {"channel": await self.chat_with(person), **content}
        return (await self._call("chat.postMessage", content, _Posted)).ts

    async def update(self, person: str, ts: Timestamp, content: dict[str, object]) -> None:
        content = {"channel": await self.chat_with(person), "ts": ts, **content}
        await self._call("chat.update", content, _Verdict)

    async def history(
        self, chat: str, thread: Timestamp | None, oldest: Timestamp, limit: int
    ) -> list[Raw]:
        """The chat's newest messages, or those of one thread in it."""
        method = "conversations.replies" if thread else "conversations.history"
        query: dict[str, object] = {"channel": chat, "oldest": oldest, "limit": limit}
        return (
            await self._call(method, query | ({"ts": thread} if thread else {}), _Page)
        ).messages

    async def chat_with(self, person: str) -> str:
        if person not in self._chats:
            try:
                opened = await self._call("conversations.open", {"users": person}, _Opened)
            except ChannelError as error:
                error.maybe_sent = error.message_rejected = False  # The message has not been tried.
                raise
            self._chats[person] = opened.channel.id
        return self._chats[person]

    async def _call(self, method: str, params: dict[str, object], shape: type[T]) -> T:
        return _read(method, await self._request(method, params), shape)

    async def _request(self, method: str, params: dict[str, object]) -> httpx.Response:
        token = self._config.app_token if method == _CONNECT else self._config.bot_token
        headers = {"Authorization": f"Bearer {token}"}
        with reaching("Slack"):
            if not method.startswith("chat."):  # Only some methods take JSON, and all take a form.
                return await self._http.post(method, data=params, headers=headers)
            headers["Content-Type"] = "application/json; charset=utf-8"
            body = msgspec.json.encode(params)
            return await self._http.post(method, content=body, headers=headers)


def _read(method: str, reply: httpx.Response, shape: type[T]) -> T:
    status, verdict = reply.status_code, decode(reply.content, _Verdict)
    if verdict and verdict.ok and (result := decode(reply.content, shape)) is not None:
        return result
    if status == 429 or (verdict and verdict.error in ("ratelimited", "rate_limited")):
        advice = re.fullmatch("[0-9]{1,9}", reply.headers.get("Retry-After", ""))
        seconds = int(advice[0]) if advice else None
        raise ChannelError("Slack is limiting the rate of requests", retry_after=seconds)
    if verdict is None or verdict.ok:
        problem = f"Slack gave an answer that is not its Web API's (HTTP {status})"
        raise ChannelError(problem, maybe_sent=True)
    raise _refusal(method, status, verdict.error)


def _refusal(method: str, status: int, error: str) -> ChannelError:
    if not re.fullmatch("[a-z_]{1,60}", error):  # Anything else could quote a token.
        error = f"HTTP {status}"
    token = "app-level token" if method == _CONNECT else "bot token"
    if error in _BAD_TOKEN:
        problem = f"Slack does not accept the {token} ({error}); {AGAIN}"
    elif error == "missing_scope":
        needed = "connections:write" if method == _CONNECT else "a scope of Pagr's manifest"
        problem = f"the {token} lacks {needed}; add that in Slack, and {AGAIN}"
    elif error == "messages_tab_disabled":
        problem = "the Slack app's Messages tab is off; turn it on under App Home"
    elif error == "unknown_method":
        problem = f"the server at --api-url has no {method}"
    elif error in _NO_CHAT:
        problem = f"Slack does not let the app write to the linked person ({error}); {AGAIN}"
    else:
        return ChannelError(
            f"Slack refused {method} ({error})",
            maybe_sent=status >= 500 or error in _PERHAPS_DONE,
            message_rejected=error in _BAD_MESSAGE,
        )
    return ChannelError(problem, lasting=True)

"""Requests to an ntfy server. A topic's name may be a secret, so no error holds one."""

from typing import TypeVar

import httpx
import msgspec
from msgspec import Struct

from events.base import Value
from pagr.gateway.channels.base import ChannelError
from pagr.gateway.channels.reaching import reaching
from pagr.net.decoding import UnixSeconds, decode
from pagr.net.http import http_client

T = TypeVar("T")

TAPS = "-taps"
SHORTEST_SECRET_TOPIC = 24

_CALL_SECONDS = 15
_BAD_PRIORITY, _FORBIDDEN, _DAILY_QUOTA = 40007, 40301, 42908
_LASTING_PROBLEMS = {
    401: "ntfy does not accept the access token; run `pagr channel add ntfy` again",
    403: "ntfy denies Pagr its topics; let it write to the first and read both",
    404: "there is no ntfy server at that address; run `pagr channel add ntfy` again",
}


class NtfyConfig(Value, frozen=True):
    api_url: str
    topic: str
    token: str = ""
    phone_url: str = ""  # The server's address as the phone knows it, if that is another.
    write_protected: bool = False  # As it was found at set-up.
    # ntfy allows 60 requests at once, then one in 5 s. Half is left for taps and reconnecting.
    per_second: float = 0.2
    burst: int = 30

    @property
    def tap_topic(self) -> str:
        return self.topic + TAPS

    @property
    def server_for_phone(self) -> str:
        return self.phone_url or self.api_url

    @property
    def is_guessable(self) -> bool:
        return len(self.topic) < SHORTEST_SECRET_TOPIC


class Published(Struct):
    time: UnixSeconds


class _Permitted(Struct):
    success: bool


class _Failure(Struct):
    code: int = 0


class NtfyApi:
    def __init__(self, config: NtfyConfig) -> None:
        self._seconds_each = 1 / config.per_second
        self._credentials = {"Authorization": f"Bearer {config.token}"} if config.token else {}
        self._http = http_client(f"{config.api_url.rstrip('/')}/", _CALL_SECONDS)

    async def aclose(self) -> None:
        await self._http.aclose()

    async def publish(self, content: dict[str, object]) -> Published:
        body = msgspec.json.encode(content)  # As UTF-8: \u escapes would pass the body's limit.
        with reaching("ntfy"):
            reply = await self._http.post("", content=body, headers=self._credentials)
        return self._decode(reply, Published)

    async def may_read(self, topic: str, *, as_stranger: bool) -> bool:
        with reaching("ntfy"):
            reply = await self._http.get(f"{topic}/auth", headers=self._headers(as_stranger))
        return _code(reply) != _FORBIDDEN and self._decode(reply, _Permitted).success

    async def may_write(self, topic: str, *, as_stranger: bool) -> bool:
        """Publishes nothing: ntfy checks the right to write first, and then finds no priority."""
        with reaching("ntfy"):
            query, headers = {"priority": "probe"}, self._headers(as_stranger)
            reply = await self._http.post(topic, params=query, headers=headers)
        if _code(reply) not in (_FORBIDDEN, _BAD_PRIORITY):
            raise self._error(reply)
        return _code(reply) == _BAD_PRIORITY

    async def subscribe(self, topics: list[str], since: str, silence: float) -> httpx.Response:
        """The caller closes it. A read fails after `silence` seconds without a byte."""
        request = self._http.build_request(
            "GET",
            f"{','.join(topics)}/json",
            params={"since": since},
            headers=self._credentials | {"Accept-Encoding": "identity"},
            timeout=httpx.Timeout(_CALL_SECONDS, read=silence),
        )
        with reaching("ntfy"):
            reply = await self._http.send(request, stream=True)
            if reply.status_code != 200:
                await reply.aread()
                raise self._error(reply)
        return reply

    def _headers(self, as_stranger: bool) -> dict[str, str]:
        return {} if as_stranger else self._credentials

    def _decode(self, reply: httpx.Response, shape: type[T]) -> T:
        if reply.status_code != 200 or (result := decode(reply.content, shape)) is None:
            raise self._error(reply)
        return result

    def _error(self, reply: httpx.Response) -> ChannelError:
        status, code = reply.status_code, _code(reply)
        if status in _LASTING_PROBLEMS:
            return ChannelError(_LASTING_PROBLEMS[status], lasting=True)
        if code == _DAILY_QUOTA:
            problem = "ntfy's daily message quota is used up"
            return ChannelError(problem, lasting=True, retry_after=60)
        if status == 429:  # It comes with no Retry-After.
            problem = "ntfy is limiting the rate of requests"
            return ChannelError(problem, retry_after=max(self._seconds_each, 1))
        if not code and status < 500:
            problem = f"the server gave an answer that is not ntfy's (HTTP {status})"
            return ChannelError(problem, maybe_sent=True)
        return ChannelError(
            f"ntfy answered {status}" + (f" (code {code})" if code else ""),
            maybe_sent=status >= 500,
            message_rejected=status in (400, 413),
        )


def _code(reply: httpx.Response) -> int:
    return (decode(reply.content, _Failure) or _Failure()).code

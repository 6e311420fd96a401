"""What a channel says when a request to its service gets no answer."""

from collections.abc import Iterator
from contextlib import contextmanager

import httpx
import trio

from pagr.gateway.channels.base import ChannelError
from pagr.net import tls

_NEVER_LEFT = httpx.ConnectError | httpx.ConnectTimeout | httpx.PoolTimeout | httpx.InvalidURL


@contextmanager
def reaching(service: str, is_send: bool = True) -> Iterator[None]:
    try:
        yield
    except (httpx.HTTPError, httpx.InvalidURL, trio.TooSlowError) as error:
        maybe_sent = is_send and not isinstance(error, _NEVER_LEFT)
        problem = f"{service} cannot be reached: {_cause(error)}"
        raise ChannelError(problem, maybe_sent=maybe_sent, unreachable=True) from None


def _cause(error: Exception) -> str:
    if isinstance(error, httpx.ConnectError):
        return tls.in_words(error)
    if isinstance(error, httpx.TimeoutException | trio.TooSlowError):
        return "it did not answer in time"
    return f"the request failed ({type(error).__name__})"  # Its words could quote a token.

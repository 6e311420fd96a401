"""Keeping a connection to Slack, and holding what it brings until that is stored."""

from collections.abc import Sequence
from urllib.parse import urlsplit

import structlog
import trio

from pagr.gateway.channels.base import ChannelError, Host, Inbound
from pagr.gateway.channels.pace import Pace
from pagr.gateway.channels.slack.api import SlackApi, SlackConfig
from pagr.gateway.channels.slack.connection import Connection
from pagr.gateway.channels.slack.history import KIND, missed
from pagr.net import tls
from pagr.net.addresses import is_loopback

# Only a new connection is told how many the app has. So one is made after this long, by how many
# in a row have found others. The first finding may be of Pagr's own, which died unnoticed.
RECOUNT_SECONDS: tuple[float, float, float] = (900, 10, 60)

_MOST_HELD = 1000
_RIVAL = (
    "Slack counts another connection to this app, which may take some of your replies;"
    " give each gateway an app of its own"
)

log = structlog.get_logger()


class SlackInbox:
    nursery: trio.Nursery
    host: Host | None = None

    def __init__(self, config: SlackConfig, api: SlackApi) -> None:
        self._api = api
        self._is_local = is_loopback(urlsplit(config.api_url).hostname)
        self._connecting = Pace(2 / config.per_second, burst=4)
        self._current: Connection | None = None
        self._parting: list[Connection] = []
        self._held: dict[str, tuple[Inbound, trio.Event]] = {}
        self._changed = trio.Event()
        self._recount_at = 0.0
        self._crowded_counts = 0

    @property
    def problem(self) -> str | None:
        return _RIVAL if self._crowded_counts > 1 else None

    async def wait(self) -> list[Inbound]:
        """All that is not yet stored. Nothing, when there is a new connection to tell of."""
        await trio.lowlevel.checkpoint()
        while not self._held:
            current = self._current
            if current and current.is_closed:
                self._current = None
                if current.failure:
                    raise current.failure
            elif current is None or current.is_ending:
                await self._connect()
                break
            elif trio.current_time() >= self._recount_at:
                await self._recount()
                break
            else:
                with trio.move_on_at(self._recount_at):
                    await self._changed.wait()
        return _in_order([inbound for inbound, _ in self._held.values()])

    def release(self, messages: Sequence[Inbound]) -> None:
        for message in messages:
            if held := self._held.pop(message.id, None):
                held[1].set()

    def _hold(self, inbound: Inbound) -> trio.Event | None:
        if inbound.id not in self._held and len(self._held) >= _MOST_HELD:
            return None
        return self._held.setdefault(inbound.id, (inbound, trio.Event()))[1]

    def _note_change(self) -> None:
        self._changed.set()
        self._changed = trio.Event()

    async def _recount(self) -> None:
        """The connection in use still works, so a passing failure is no problem to report."""
        try:
            await self._connect()
        except ChannelError as error:
            if error.lasting:
                raise
            self._try_later(error)

    async def _connect(self) -> None:
        """The old connection stays until the new one is greeted, so that no press falls between."""
        await self._connecting.ready()
        self._connecting.spend()
        self._parting = [old for old in self._parting if not old.is_closed]
        own = len(self._parting) + bool(self._current) + 1
        url = await self._api.socket_address()
        trust = None if self._is_plain(url) else tls.client_context(None)
        new = Connection(self._hold, self._note_change)
        self.nursery.start_soon(new.run, url, trust)
        while not (new.count or new.is_closed):
            await self._changed.wait()
        if new.failure:
            raise new.failure
        if self._current:
            self._current.retire()
            self._parting.append(self._current)
        self._current = new
        self._crowded_counts = min(self._crowded_counts + 1, 2) if new.count > own else 0
        self._recount_at = trio.current_time() + RECOUNT_SECONDS[self._crowded_counts]
        if self.host and not self._crowded_counts:  # Or what was missed may have been a rival's.
            await self._catch_up(self.host)

    async def _catch_up(self, host: Host) -> None:
        """Its failure must not keep the person from being heard from now on."""
        try:
            for inbound in await missed(self._api, host):
                self._hold(inbound)
        except ChannelError as error:
            log.warning("missed messages were not read", channel=KIND, cause=str(error))
            if not error.lasting:
                self._try_later(error)

    def _try_later(self, error: ChannelError) -> None:
        self._recount_at = trio.current_time() + max(error.retry_after or 0, RECOUNT_SECONDS[-1])

    def _is_plain(self, url: str) -> bool:
        """Only a server on this machine may name a socket without TLS, and only on this machine."""
        try:
            address = urlsplit(url)
        except ValueError:
            address = urlsplit("")
        if address.scheme == "ws" and self._is_local and is_loopback(address.hostname):
            return True
        if address.scheme == "wss" and address.hostname:
            return False
        raise ChannelError("Slack named a socket that is not a wss:// address")


def _in_order(messages: list[Inbound]) -> list[Inbound]:
    """Retries come in any order. Presses have no date, and keep their places."""
    typed = iter(sorted((m for m in messages if m.button is None), key=lambda m: m.position))
    return [next(typed) if message.button is None else message for message in messages]

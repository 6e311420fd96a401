"""A channel's own part of the dashboard, for one that is set up or answered in a browser."""

from collections.abc import Awaitable, Callable, Mapping
from typing import NamedTuple, Protocol

from starlette.responses import Response

from pagr.gateway.channels.base import Host
from pagr.gateway.conversation.model import Request, Text


class Answered(NamedTuple):
    in_vain: str | None  # Why the answer did nothing. None if it counted, or still may.
    state: str | None  # What became of the request, or what stands in the way.
    request: Request  # As it is now.


class Desk(Protocol):
    """One request from a signed-in browser, and what a panel may do about it."""

    @property
    def host(self) -> Host: ...

    @property
    def session(self) -> str: ...

    @property
    def csrf(self) -> str:
        """What this browser must post as `csrf`."""

    @property
    def origin(self) -> str: ...

    def field(self, name: str) -> str: ...

    async def link(self, config: str, greeting: Text, record: Callable[[], None]) -> None:
        """Link the channel and start it. `record` writes in the same transaction, or raises."""

    async def unlink(self, record: Callable[[], bool]) -> None:
        """Remove the channel if `record`, which writes in the same transaction, says so."""

    async def answer(self, request: Request, option_id: str) -> Answered:
        """As the dashboard's own buttons do, and never as a step-up."""


class Panel(NamedTuple):
    # Its templates/panel.html goes on the Channels page, and its static/ at /channels/KIND/.
    package: str
    values: Callable[[Desk], Mapping[str, object]]  # The template has these as `panel`.
    # Posted to /channels/KIND/NAME. None leads back to Channels, and a PagrError is shown there.
    actions: Mapping[str, Callable[[Desk], Awaitable[Response | None]]]

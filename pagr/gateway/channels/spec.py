"""What the rest of Pagr knows of a channel. `pagr --help` loads every spec, so keep them light."""

from collections.abc import Awaitable, Callable
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Concatenate, NamedTuple, Protocol

if TYPE_CHECKING:
    from starlette.requests import Request
    from starlette.responses import Response

    from events.base import Value
    from pagr.gateway.channels.base import Channel
    from pagr.gateway.channels.panel import Panel
    from pagr.gateway.settings import Settings
    from pagr.gateway.store.database import Store


class Linker(Protocol):
    """What a channel's set-up command is handed."""

    def prepare(self, api_url: str | None = None) -> str:
        """Checks that a gateway is there, and that any address is safe. Returns it, tidied."""

    def settings(self) -> "Settings": ...

    def read_token(self, question: str, optional: bool = False, variable: str = "") -> str:
        """From the spec's variables, or else a hidden prompt. Empty if there is neither.

        A channel with several tokens says which `variable` holds this one.
        """

    def sign_in_link(self, local: bool = False) -> str:
        """To the dashboard's Channels page, at its public address or at this machine's own."""

    def offering_link(self, config: "Value", code: str) -> AbstractContextManager[None]:
        """Stores `config`. Inside, tell the person to send `code`. Leaving waits until they do."""


class Webhook(NamedTuple):
    """A route that anyone may post to, so `receive` must check who did."""

    path: str
    # Also given the channel, if it is running, and the gateway's public address, if it has one.
    receive: "Callable[[Request, Channel | None, str | None], Awaitable[Response]]"


class ChannelSpec(NamedTuple):
    kind: str  # In commands, and in the database.
    title: str
    open: "Callable[[str], Channel]"  # From the configuration that `add` stored, as JSON.
    add: Callable[Concatenate[Linker, ...], None]  # The rest of its parameters are Typer options.
    token_variables: tuple[str, ...] = ()  # The first that is set counts. No agent sees them.
    webhook: Webhook | None = None
    panel: "Callable[[], Panel] | None" = None  # Every gateway loads it, linked or not.
    # Whether all that it delivers to is on the gateway's own computer. Also given the wall clock.
    is_local_only: "Callable[[Store, int], bool] | None" = None

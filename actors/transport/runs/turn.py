"""One turn of a started run, as the transport and the agent's process share it."""

from collections import deque
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import trio

from actors.transport.waiting.waiters import Waiters
from actors.wakeup import Wakeup
from events.base import Agent
from events.excerpts import Excerpts
from events.messages import Site
from events.stored import RunStatus


class TurnEnd(NamedTuple):
    status: RunStatus
    words: str  # The closing message or the cause, not yet masked.


@dataclass(eq=False)
class Turn:
    session_id: str
    provider: Agent
    site: Site
    read_only: bool
    conversation: str | None  # The agent's own id. Its hooks stand aside once this is set.
    excerpts: Excerpts
    waiters: Waiters
    on_opened: Callable[["Turn", str], Awaitable[None]]
    on_progress: Callable[["Turn", str], None]
    unsent: deque[str] = field(default_factory=deque)  # For the agent, as soon as it can take them.
    queued: deque[str] = field(default_factory=deque)  # For when it has finished.
    instructed: Wakeup = field(default_factory=Wakeup)
    scope: trio.CancelScope = field(default_factory=trio.CancelScope)
    stopped_because: str | None = None
    ended: trio.Event = field(default_factory=trio.Event)
    folder: str | None = None  # Where a copy's session was started, which is inside the site.
    copied_from: str | None = None  # For a copy's first turn: the conversation to begin from.

    def stop(self, because: str) -> None:
        self.stopped_because = self.stopped_because or because
        self.scope.cancel()


class Agents(Protocol):
    """The machine's agents. The words of an objection go to the gateway, so they name no path."""

    def switched_off(self) -> str | None:
        """Why no agent may run at all, if so."""

    def added(self) -> tuple[Agent, ...]:
        """Those that the person added on this machine, which a gateway cannot know of."""

    def missing(self, provider: Agent) -> str | None:
        """Why this one cannot be started, if so."""

    async def work(self, turn: Turn) -> TurnEnd:
        """Give the agent what is `unsent`, and follow it until it has finished.

        It leaves in `unsent` what came too late. Even if cancelled, it leaves no process behind.
        """

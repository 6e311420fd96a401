"""Whether work is in progress on this machine. It is told to the gateway, and keeps sleep off."""

import math
from collections.abc import Callable
from typing import Literal, NamedTuple

import trio

from actors.bounded import Bounded
from actors.wakeup import Wakeup
from events.base import Agent

# "paused" waits for somebody at the desk, and may go on.
TurnState = Literal["working", "paused", "over", "unknown"]
Look = Callable[[], TurnState]

_MOST_TURNS = 1000
_LOOK_SECONDS = 5
# How long a turn counts after its last sign. An agent that is killed says nothing,
_UNKNOWN_SECONDS = 15 * 60
# and one that is suspended looks busy for ever.
_LONGEST_SECONDS = 4 * 3600


class _Turn(NamedTuple):
    seen: float
    look: Look | None
    state: TurnState


class Work:
    def __init__(self, has_own: Callable[[], bool], on_change: Callable[[bool], None]) -> None:
        """`has_own` says whether a request waits or a started run is at work."""
        self.in_progress = False
        # The person's settings, as the gateway last sent them.
        self.keep_awake: bool | None = None
        self.away = False
        self.changed = Wakeup()
        self._has_own = has_own
        self._on_change = on_change
        self._turns = Bounded[tuple[Agent, str], _Turn](_MOST_TURNS)

    async def run(self) -> None:
        while True:
            while not self._turns:
                await self.changed.wait()
            await trio.sleep(_LOOK_SECONDS)
            self._look_at_turns()

    def turn_seen(self, provider: Agent, session: str, look: Look | None = None) -> None:
        """A terminal agent is in the middle of a turn. `look` must not block."""
        known = self._turns.get((provider, session))
        look = look or (known.look if known else None)
        self._turns[provider, session] = _Turn(trio.current_time(), look, "working")
        self.review()
        if known is None:
            self.changed.notify()

    def turn_ended(self, provider: Agent, session: str) -> None:
        self._turns.pop((provider, session), None)
        self.review()

    def set_wishes(self, keep_awake: bool, away: bool) -> None:
        self.keep_awake, self.away = keep_awake, away
        self.changed.notify()

    def review(self) -> None:
        now = self._has_own() or any(turn.state != "paused" for turn in self._turns.values())
        if now != self.in_progress:
            self.in_progress = now
            self._on_change(now)
            self.changed.notify()

    def _look_at_turns(self) -> None:
        limits = {"over": -math.inf, "unknown": _UNKNOWN_SECONDS}
        for key, turn in list(self._turns.items()):
            state = turn.look() if turn.look else "unknown"
            if trio.current_time() - turn.seen > limits.get(state, _LONGEST_SECONDS):
                del self._turns[key]
            else:
                self._turns[key] = turn._replace(state=state)
        self.review()

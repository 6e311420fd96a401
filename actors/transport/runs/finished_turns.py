"""The person's own sessions whose turn has ended, and which a message can carry on."""

from collections.abc import Awaitable, Callable
from typing import NamedTuple

from actors.bounded import Bounded
from events.base import Agent

_REMEMBERED_SESSIONS = 200


class CannotContinue(Exception):
    """Its message is for the person, and names no path."""


class Resumable(NamedTuple):
    """How an agent's session goes on. Either function may raise CannotContinue."""

    conversation: str  # The agent's own id.
    has_moved_on: Callable[[], Awaitable[bool]]
    # Puts a real message on the same thread. Without it, a started run takes a copy.
    send: Callable[[str], Awaitable[None]] | None = None


class FinishedTurn(NamedTuple):
    provider: Agent
    session_id: str
    folder: str
    ended_at: str
    resumable: Resumable
    turn_id: str | None = None
    is_closed: bool = False  # Its terminal is, though its conversation can still be copied.


class FinishedTurns:
    """Kept in memory: after a restart, Pagr could not tell whether a session had moved on."""

    def __init__(self) -> None:
        self._by_session = Bounded[str, FinishedTurn](_REMEMBERED_SESSIONS)

    def note(self, turn: FinishedTurn) -> None:
        self.forget(turn.session_id)
        self._by_session[turn.session_id] = turn

    def forget(self, session_id: str) -> None:
        self._by_session.pop(session_id, None)

    def session_ended(self, session_id: str) -> None:
        turn = self.of(session_id)
        if turn and turn.resumable.send is None:
            self._by_session[session_id] = turn._replace(is_closed=True)
        else:
            self.forget(session_id)

    def of(self, session_id: str) -> FinishedTurn | None:
        return self._by_session.get(session_id)

    def newest_first(self) -> list[FinishedTurn]:
        return list(self._by_session.values())[::-1]

"""Telling a person who is away that a dialog waits in the terminal, where Pagr cannot answer it."""

import secrets
from collections.abc import Callable

import trio

from actors.transport.port import AgentPort
from events.inquiries import Questions
from events.messages import Ask, Asker
from pagr.agents import inputs
from pagr.agents.copilot.session import Session

_LOOK_SECONDS = 0.5
_ROW_SECONDS = 10  # A dialog's row, or the journal itself, can be written after its hook has run.
# With no words it is announced as a question that stays on its machine, and takes no answer.
_UNSHOWN = Questions()


class Dialogs:
    def __init__(self, port: AgentPort, input_key: bytes, nursery: trio.Nursery) -> None:
        self._port = port
        self._input_key = input_key
        self._nursery = nursery

    def opened(self, session: Session) -> None:
        self.may_have_opened(session)
        if self._port.is_away and not session.journal.exists():  # Then only now is it known.
            self._nursery.start_soon(self._announce_until_next_hook, session, session.events_heard)

    def may_have_opened(self, session: Session) -> None:
        session.watch_until = trio.current_time() + _ROW_SECONDS
        if not session.is_watched:
            session.is_watched = True
            self._nursery.start_soon(self._watch, session)

    async def _watch(self, session: Session) -> None:
        told: set[str] = set()
        while (seen := _open_in(session)) or trio.current_time() < session.watch_until:
            await trio.sleep(_LOOK_SECONDS)
            lasting = seen & _open_in(session)  # What Copilot settles itself is on record too.
            if not self._port.is_away:
                told = set()
            elif untold := lasting - told:
                told = lasting
                if session.announced_at != session.events_heard:
                    await self._announce(session, _any_open(session, untold), "transcript")
        session.is_watched = False

    async def _announce_until_next_hook(self, session: Session, heard: int) -> None:
        def is_open() -> bool:
            return session.events_heard == heard and session.state() != "over"

        session.announced_at = heard
        await self._announce(session, is_open, "next_hook")
        if session.announced_at == heard:
            session.announced_at = None

    async def _announce(self, session: Session, is_open: Callable[[], bool], sign: str) -> None:
        waiters, request_id = self._port.waiters, secrets.token_hex(16)
        digest = inputs.input_hash(self._input_key, request_id)
        asker = Asker("copilot", session.id, request_id, digest, "open")
        waiter = await waiters.ask(Ask(asker, _UNSHOWN, session.folder, session.folder))
        while not waiter.over:
            if not is_open():
                waiters.seen_in_terminal(waiter, "unknown", sign)
            elif not self._port.is_away:
                waiters.hand_back(waiter)
                return
            await trio.sleep(_LOOK_SECONDS)


def _open_in(session: Session) -> set[str]:
    return set(session.journal.dialogs) if session.state() == "paused" else set()


def _any_open(session: Session, dialogs: set[str]) -> Callable[[], bool]:
    return lambda: bool(dialogs & _open_in(session))

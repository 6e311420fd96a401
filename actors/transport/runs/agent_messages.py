"""Agents' words that are sent once and never stored, and only while the person wants them."""

from collections import deque
from typing import Protocol

import trio

from actors.ports import Clock
from actors.transport.runs.finished_turns import FinishedTurn, FinishedTurns, Resumable
from actors.transport.runs.sites import Sites, excerpts_for
from actors.transport.runs.turn import Turn
from events.base import Agent
from events.moments import to_iso
from events.wire.reports import MAX_SUMMARY_UNITS, SessionEvent

PROGRESS_SECONDS = 10
_PROGRESS_UNITS = 600
_REMEMBERED_TURNS = 100


class _Unsent(Protocol):
    def add(self, payload: SessionEvent) -> None: ...


class AgentMessages:
    def __init__(self, unsent: _Unsent, sites: Sites, clock: Clock) -> None:
        self.send_progress = False
        self.send_terminal_results = False
        self.finished = FinishedTurns()
        self._unsent = unsent
        self._sites = sites
        self._clock = clock
        self._quiet_until: dict[str, float] = {}
        self._told: deque[str] = deque(maxlen=_REMEMBERED_TURNS)

    def progress(self, turn: Turn, words: str) -> None:
        now = trio.current_time()
        self._quiet_until = {run: end for run, end in self._quiet_until.items() if end > now}
        if not (self.send_progress and words.strip()) or turn.session_id in self._quiet_until:
            return
        self._quiet_until[turn.session_id] = now + PROGRESS_SECONDS
        summary, project = turn.excerpts.of(words, _PROGRESS_UNITS), turn.site.project.project_id
        self._unsent.add(
            SessionEvent(turn.session_id, project, turn.provider, "progress", summary, self._now())
        )

    async def terminal_result(
        self,
        provider: Agent,
        session_id: str,
        folder: str,
        words: object,
        turn_id: str | None = None,
        resumable: Resumable | None = None,
    ) -> None:
        """The closing message of a person's own run, which was started in `folder`.

        A turn that can be heard of in two ways has a `turn_id`, and is told once. Whether or not
        it is told, a message can carry it on.
        """
        known, at = self.finished.of(session_id), self._now()
        if known and turn_id and known.turn_id == turn_id:
            at = known.ended_at
        if resumable:
            self.finished.note(FinishedTurn(provider, session_id, folder, at, resumable, turn_id))
        if not (self.send_terminal_results and isinstance(words, str) and words.strip()):
            return
        if turn_id in self._told:
            return
        if turn_id:
            self._told.append(turn_id)
        site = (await self._sites.find(folder=folder)).site
        if site and self.send_terminal_results:
            summary = excerpts_for(site).of(words, MAX_SUMMARY_UNITS)
            project = site.project.project_id
            self._unsent.add(SessionEvent(session_id, project, provider, "completed", summary, at))

    def _now(self) -> str:
        return to_iso(self._clock.now().wall_ms)

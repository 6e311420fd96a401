"""Whether a person's own session still stands where its last turn ended."""

from collections.abc import Mapping

import trio

from actors.bounded import Bounded
from actors.transport.port import CannotContinue, Resumable
from pagr.agents.claude.front_ends import FrontEnd
from pagr.agents.claude.payloads import ClaudeInput
from pagr.agents.claude.session_files import prompts_since, session_record
from pagr.agents.growing_file import size_of

_REMEMBERED_SESSIONS = 200
_SETTLING_SECONDS = 3  # A session is busy until all of its Stop hooks have ended.
_LOOK_SECONDS = 0.1
_NEW_WORK = ("PreToolUse", "PermissionRequest", "Stop")
_LEFT_FOR_ANOTHER = ("clear", "resume")  # SessionEnd's reasons, when the terminal stays open.
_CANNOT_TELL = "Pagr cannot tell whether that terminal session has moved on, so nothing was sent."
_AT_WORK = "That terminal session is busy, so nothing was sent."


class _EndedTurn:
    def __init__(self, env: Mapping[str, str], stop: ClaudeInput) -> None:
        self.is_overtaken = False  # As a later hook has shown.
        self._session, self._prompt = stop.session_id, stop.prompt_id
        self._transcript = stop.transcript_path or ""
        self._size = size_of(self._transcript) or 0
        self._status_path = FrontEnd(env, stop).status_path()
        record = session_record(self._status_path, self._session)
        self._prompted_at = record.prompted_at if record else None

    async def has_moved_on(self) -> bool:
        with trio.move_on_after(_SETTLING_SECONDS):
            while not self._shows_later_work():
                record = session_record(self._status_path, self._session)
                if record is None or record.status not in ("busy", "waiting"):
                    return False
                await trio.sleep(_LOOK_SECONDS)
            return True
        raise CannotContinue(_AT_WORK)

    def _shows_later_work(self) -> bool:
        """The transcript's size alone says nothing: the turn's own rows can come after its Stop."""
        record = session_record(self._status_path, self._session)
        prompted_at = record.prompted_at if record else None
        if self.is_overtaken or (prompted_at or 0) > (self._prompted_at or float("inf")):
            return True
        prompts = prompts_since(self._transcript, self._size)
        if prompts is None or (prompts and not (self._prompt and prompts[-1])):
            raise CannotContinue(_CANNOT_TELL)
        return bool(prompts) and prompts[-1] != self._prompt


class EndedTurns:
    def __init__(self) -> None:
        self._by_session = Bounded[str, _EndedTurn](_REMEMBERED_SESSIONS)

    def observe(self, event: ClaudeInput) -> None:
        """A subagent can work on after the turn, and a closed terminal's conversation stays."""
        name = event.hook_event_name
        has_left = name == "SessionEnd" and event.reason in _LEFT_FOR_ANOTHER
        is_later = has_left or (name in _NEW_WORK and not event.agent_id)
        if is_later and (turn := self._by_session.pop(event.session_id, None)):
            turn.is_overtaken = True

    def note(self, env: Mapping[str, str], stop: ClaudeInput) -> Resumable:
        turn = self._by_session[stop.session_id] = _EndedTurn(env, stop)
        return Resumable(stop.session_id, turn.has_moved_on)

"""Whether a person's own session is in the middle of a turn."""

from collections.abc import Mapping
from functools import partial

from actors.transport.port import TerminalTurns, TurnState
from pagr.agents.claude.front_ends import status_path_in
from pagr.agents.claude.install import IN_BACKGROUND
from pagr.agents.claude.payloads import ClaudeInput
from pagr.agents.claude.session_files import session_record
from pagr.agents.liveness import has_exited

_STATES: dict[str, TurnState] = {"busy": "working", "waiting": "paused", "idle": "over"}
_MAY_FOLLOW_THE_TURN = ("SubagentStop", *IN_BACKGROUND)


def note_turn(turns: TerminalTurns, env: Mapping[str, str], event: ClaudeInput) -> None:
    if event.hook_event_name in ("Stop", "SessionEnd"):
        turns.turn_ended("claude", event.session_id)
    elif event.hook_event_name not in _MAY_FOLLOW_THE_TURN:
        look = partial(_state, env.get("CLAUDE_PID", ""), status_path_in(env), event.session_id)
        turns.turn_seen("claude", event.session_id, look)


def _state(pid: str, status_path: str | None, session_id: str) -> TurnState:
    """No hook follows an interrupt or a kill."""
    if has_exited(pid):
        return "over"
    record = session_record(status_path, session_id)
    return _STATES.get(record.status, "unknown") if record else "unknown"

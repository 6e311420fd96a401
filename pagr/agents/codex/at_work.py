"""Which of a person's own threads are in the middle of a turn, by their hooks or the socket."""

from actors.transport.port import TerminalTurns, TurnState
from pagr.agents.codex.hook_input import CodexInput


def note_turn(turns: TerminalTurns, event: CodexInput) -> None:
    if event.hook_event_name not in ("Stop", "Interrupt"):
        turns.turn_seen("codex", event.session_id)
    elif event.agent_id is None:
        turns.turn_ended("codex", event.session_id)


class ActiveThreads:
    """Those of one app-server, which announces every thread's status to every client."""

    def __init__(self, turns: TerminalTurns) -> None:
        self._turns = turns
        self._states: dict[str, TurnState] = {}

    def note(self, thread_id: str, state: TurnState) -> None:
        if state == "over":
            self._states.pop(thread_id, None)
            self._turns.turn_ended("codex", thread_id)
        else:
            self._states[thread_id] = state
            self._turns.turn_seen("codex", thread_id, lambda: self._states.get(thread_id, "over"))

    def forget_all(self) -> None:
        """They end at the next look, unless a new connection has found them again by then."""
        self._states.clear()

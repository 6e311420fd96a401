"""Which tool call each permission request belongs to.

A PermissionRequest has no `tool_use_id`. The PreToolUse before it does, with the same input.
"""

from dataclasses import dataclass

from pagr.agents.claude.race import Race

_REMEMBERED_CALLS = 2000


@dataclass(eq=False)
class TrackedCall:
    session: str
    agent: str | None
    input_hash: str
    tool_use_id: str | None
    race: Race | None = None
    status_written: int | None = None  # When the session's status had last changed as it began.

    def is_like(self, other: "TrackedCall") -> bool:
        ours = self.session, self.agent, self.input_hash
        return ours == (other.session, other.agent, other.input_hash)


class Calls:
    """The calls that have begun and not ended, oldest first."""

    def __init__(self) -> None:
        self._calls: list[TrackedCall] = []

    def __contains__(self, call: TrackedCall) -> bool:
        return call in self._calls

    def begin(self, call: TrackedCall) -> TrackedCall:
        self._calls.append(call)
        if len(self._calls) > _REMEMBERED_CALLS:
            idle = (known for known in self._calls if not known.race or known.race.waiter.over)
            self._calls.remove(next(idle))
        return call

    def asking(self, session: str, agent: str | None, input_hash: str) -> TrackedCall:
        """Identical calls are asked one at a time, so it is the newest that has not asked yet."""
        for call in reversed(self._of(session, agent)):
            if call.input_hash == input_hash and call.race is None:
                return call
        return self.begin(TrackedCall(session, agent, input_hash, None))

    def end(self, ended: TrackedCall) -> TrackedCall | None:
        """By id, or by input where its PreToolUse was missed."""
        calls = self._of(ended.session, ended.agent)
        by_id = [call for call in calls if call.tool_use_id == ended.tool_use_id is not None]
        by_input = [
            call
            for call in calls
            if call.input_hash == ended.input_hash and not (call.tool_use_id and ended.tool_use_id)
        ]
        for call in by_id or by_input:
            self._calls.remove(call)
            return call
        return None

    def forget(self, call: TrackedCall) -> None:
        if call in self._calls:
            self._calls.remove(call)

    def end_turn(self, session: str, agent: str | None) -> list[TrackedCall]:
        return self._drop(self._of(session, agent))

    def end_session(self, session: str) -> list[TrackedCall]:
        return self._drop([call for call in self._calls if call.session == session])

    def _of(self, session: str, agent: str | None) -> list[TrackedCall]:
        return [call for call in self._calls if call.session == session and call.agent == agent]

    def _drop(self, ended: list[TrackedCall]) -> list[TrackedCall]:
        gone = set(ended)
        self._calls = [call for call in self._calls if call not in gone]
        return ended

"""What is known of one of the person's Copilot sessions."""

import os
from collections.abc import Mapping

from actors.bounded import Bounded
from actors.transport.port import TurnState, Waiter
from pagr.agents import inputs
from pagr.agents.copilot.journal import Journal
from pagr.agents.liveness import has_exited

_REMEMBERED_CALLS = 200


class Session:
    def __init__(self, native_id: str, env: Mapping[str, str]) -> None:
        self.native_id = native_id
        self.id = inputs.session_id("copilot", native_id)
        self.folder = self._pid = ""
        home = env.get("COPILOT_HOME") or os.path.join(env.get("HOME", ""), ".copilot")
        self.journal = Journal(os.path.join(home, "session-state", native_id, "events.jsonl"))
        self.events_heard = 0
        self.is_watched = False  # For dialogs: while one is open, and at least until this time.
        self.watch_until = 0.0
        self.announced_at: int | None = None  # The event whose dialog is told without the journal.
        self.claims = Bounded[str, str](_REMEMBERED_CALLS)  # By the call's key.
        self._asked = Bounded[str, list[Waiter]](_REMEMBERED_CALLS)

    def hear(self, env: Mapping[str, str]) -> None:
        """A session can be resumed by another process, in another folder."""
        self.folder = env.get("COPILOT_PROJECT_DIR", "")
        self._pid = env.get("COPILOT_LOADER_PID", "")
        self.events_heard += 1

    def state(self) -> TurnState:
        self.journal.catch_up()
        if has_exited(self._pid) or self.journal.is_cut_short:
            return "over"
        if not self.journal.exists():
            return "unknown"
        return "paused" if self.journal.dialogs else "working"

    def call_begins(self, key: str) -> None:
        """No hook follows a No, so a like call's end could be taken for that of a refused one."""
        if key in self._asked:
            self._asked[key] = [one for one in self._asked[key] if one.told or not one.over]

    def note_request(self, key: str, waiter: Waiter) -> None:
        self._asked[key] = [*self._asked.get(key, ()), waiter]

    def take_request(self, key: str) -> Waiter | None:
        """The newest that can have run: one that Pagr allowed, or left to Copilot."""
        waiters = self._asked.get(key, [])
        for waiter in reversed(waiters):
            if waiter.over and (waiter.told is None or waiter.told.decision == "allow"):
                waiters.remove(waiter)
                return waiter
        return None

    def forget_request(self, key: str, waiter: Waiter) -> None:
        if waiter in self._asked.get(key, ()):
            self._asked[key].remove(waiter)

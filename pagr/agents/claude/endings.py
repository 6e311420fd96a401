"""How a tool call ended, from the hooks that follow it. Those can arrive in any order."""

from collections import deque
from typing import NamedTuple

import trio

from actors.transport.port import WaitingPort
from events.base import Receipt
from pagr.agents import inputs
from pagr.agents.claude.calls import Calls, TrackedCall

_UNCLAIMED_ENDINGS = 1000
_STRAGGLER_SECONDS = 1  # For a background hook, after one that was started later has been heard.


class _Ending(NamedTuple):
    call: TrackedCall
    sign: str
    receipt: Receipt | None = None  # Only a call that ran has one.


class Endings:
    def __init__(self, calls: Calls, waiters: WaitingPort) -> None:
        self._calls = calls
        self._waiters = waiters
        self._overtaken = Calls()  # Over, but a straggler may yet say that they ran.
        # After a restart, word of a call's end can arrive before its hook is back.
        self._unclaimed: deque[_Ending] = deque(maxlen=_UNCLAIMED_ENDINGS)

    def ran(self, ended: TrackedCall, sign: str, receipt: Receipt) -> None:
        if call := self._overtaken.end(ended) or self._calls.end(ended):
            _settle(call, sign, receipt)
        else:
            self._unclaimed.append(_Ending(ended, sign, receipt))
            session_id = inputs.session_id("claude", ended.session)
            self._waiters.ran_before_restart(session_id, ended.input_hash, receipt)

    def batch_ended(self, listed: list[TrackedCall], sign: str) -> list[TrackedCall]:
        found = [(ended, self._calls.end(ended)) for ended in listed]
        self._unclaimed += (_Ending(ended, sign) for ended, call in found if not call)
        return self.overtake([call for _, call in found if call])

    def overtake(self, calls: list[TrackedCall]) -> list[TrackedCall]:
        """Pagr answers none of them from here on. Returns those that `conclude` must settle."""
        asked = []
        for call in calls:
            if call.race:
                call.race.dialog_gone(_STRAGGLER_SECONDS)
                asked.append(self._overtaken.begin(call))
        return asked

    async def conclude(self, overtaken: list[TrackedCall], sign: str) -> None:
        if overtaken:
            await trio.sleep(_STRAGGLER_SECONDS)
        for call in overtaken:
            if call in self._overtaken:
                self._overtaken.forget(call)
                _settle(call, sign)

    def catch_up(self, call: TrackedCall) -> None:
        """For a hook that is back after a restart. A batch also lists the calls that ran."""
        if alike := [ending for ending in self._unclaimed if ending.call.is_like(call)]:
            _, sign, receipt = min(alike, key=lambda ending: ending.receipt is None)
            self._calls.forget(call)
            _settle(call, sign, receipt)


def _settle(call: TrackedCall, sign: str, receipt: Receipt | None = None) -> None:
    if call.race is None:
        return
    if receipt:
        call.race.saw("allow", sign, receipt)
    else:
        call.race.infer("deny" if sign == "PostToolBatch" else "unknown", sign)
    call.race.call_ended()

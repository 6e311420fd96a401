"""How each request ended. Only the plugin can tell, and its word can overtake the request."""

from dataclasses import dataclass, field

import trio

from actors.bounded import Bounded
from actors.transport.port import Waiter, WaitingPort
from events.base import Receipt
from pagr.agents.hook_call import HookCall
from pagr.agents.opencode.payloads import How

_REMEMBERED_REQUESTS = 4000
CONFIRM_SECONDS = 30  # For the plugin to say whether OpenCode took an answer.


@dataclass
class _Race:
    waiter: Waiter | None = None
    how: How | None = None
    receipt: Receipt | None = None
    settled: trio.Event = field(default_factory=trio.Event)


class Races:
    def __init__(self, waiters: WaitingPort) -> None:
        self._waiters = waiters
        self._races = Bounded[str, _Race](_REMEMBERED_REQUESTS)

    async def run(self, request_id: str, hook: HookCall, waiter: Waiter) -> None:
        race = self._race(request_id)
        race.waiter = waiter
        self._record(race)

        def on_drop() -> None:
            if race.how is None:
                self._waiters.seen_in_terminal(waiter, "unknown", "hook_dropped")
                race.settled.set()

        # That the hook printed an answer does not show that OpenCode took it.
        await hook.relay(self._waiters, waiter, on_drop, lambda: None)
        if waiter.told:
            with trio.move_on_after(CONFIRM_SECONDS):
                await race.settled.wait()
                return
            self._waiters.answer_unconfirmed(waiter)

    def is_settled(self, request_id: str) -> bool:
        return request_id in self._races and self._races[request_id].how is not None

    def settled(self, request_id: str, how: How) -> None:
        race = self._race(request_id)
        if race.how is None:
            race.how = how
            race.settled.set()
            self._record(race)

    def ran(self, request_id: str, receipt: Receipt) -> bool:
        """False if this bridge has not seen the request."""
        race = self._race(request_id)
        race.receipt = receipt
        if race.waiter:
            self._waiters.ran(race.waiter, receipt)
        return race.waiter is not None

    def _race(self, request_id: str) -> _Race:
        if request_id not in self._races:
            self._races[request_id] = _Race()
        return self._races[request_id]

    def _record(self, race: _Race) -> None:
        waiter = race.waiter
        if waiter is None:
            return
        match race.how:
            case "taken" if waiter.told:
                self._waiters.answer_taken(waiter)
            case "allowed":
                self._waiters.seen_in_terminal(waiter, "allow", "reply")
            case "refused":
                self._waiters.seen_in_terminal(waiter, "deny", "reply")
            case "swept":
                self._waiters.refused_with_another(waiter)
            case "dropped" | "taken":
                self._waiters.seen_in_terminal(waiter, "unknown", "call_ended")
        if race.receipt:
            self._waiters.ran(waiter, race.receipt)

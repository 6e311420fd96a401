"""What every part of one run shares."""

from dataclasses import dataclass

import trio

from actors.ports import Entropy
from tools.sim.chance import Chance
from tools.sim.clocks import Time
from tools.sim.trace import Trace


@dataclass(frozen=True)
class Stage:
    chance: Chance
    entropy: Entropy
    time: Time
    trace: Trace
    nursery: trio.Nursery


class Life:
    """One start of one process.

    Cancelled code still runs up to its next wait, and through its `finally` blocks. A killed
    process does neither, so whatever it can touch asks `alive` first.
    """

    def __init__(self, number: int) -> None:
        self.number = number
        self.alive = True
        self.scope = trio.CancelScope()

    def end(self) -> None:
        self.alive = False
        self.scope.cancel()

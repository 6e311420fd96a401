"""The one source of randomness, and how often each fault strikes in this run."""

from collections import Counter
from collections.abc import Callable, Collection
from random import Random

from tools.sim.trace import Area

# The highest chance at each opportunity. A run draws its own mix, since a fault that is always
# on hides the states that the others lead to.
_FAULTS = {
    "kill bridge": 0.08,
    "lose unsynced writes": 0.08,
    "reboot": 0.02,
    "stop bridge": 0.02,
    "down after a kill": 0.05,
    "kill gateway": 0.06,
    "short write": 0.3,
    "slow sync": 0.2,
    "failed sync": 0.06,
    "full disk": 0.04,
    "drop frame": 0.1,
    "duplicate frame": 0.2,
    "delay frame": 0.2,
    "reorder frame": 0.15,
    "cut link": 0.05,
    "half-open link": 0.04,
    "drop text": 0.15,
    "duplicate text": 0.4,
    "delay text": 0.5,
    "refuse text": 0.3,
    "unconfirmed text": 0.2,
    "laptop sleep": 0.04,
    "clock step": 0.04,
    "change policy": 0.1,
    "remove project": 0.03,
    "remove project in the dashboard": 0.06,
    "terminal answer": 0.6,
    "stray command": 0.9,
    "impostor hook": 0.3,
    "edit rules": 0.15,
    "break rules": 0.08,
    "failed rule write": 0.6,
    "bad ruling": 0.9,
    "question or plan": 0.8,
    "delay Codex": 0.5,
    "cut Codex's socket": 0.1,
    "restart Codex": 0.04,
}
FAULT_NAMES = (*_FAULTS, "revoke machine", "burst")
# The share of runs that have each, so that the average run stays short.
AREAS: dict[Area, float] = {
    "started runs": 0.15,
    "codex": 0.15,
    "revocation": 0.05,
    "several projects": 0.1,
    "older bridge": 0.05,
}
FOCUSES = (*_FAULTS, *AREAS)

_SHARE_OF_FAULTS = 0.4
_FOCUSED_RATE = 0.2
_REVOKING_RATE = 0.06
_MOST_STEPS_AHEAD = 60


class Chance(Random):
    """Through `after_step`, it lets a fault land between any two steps of any task."""

    def __init__(self, seed: int, only: Collection[str] = ()) -> None:
        """With `only`, it has just those areas. If that names faults, only they strike, often."""
        super().__init__(seed)
        self.struck: Counter[str] = Counter()
        self.mishaps: dict[str, Callable[[], None]] = {}
        self.errors: list[Exception] = []
        self._rates = {
            name: self.uniform(0.2, 1) * most
            for name, most in _FAULTS.items()
            if self.random() < _SHARE_OF_FAULTS
        }
        drawn = [area for area, share in AREAS.items() if self.random() < share]
        self.areas = frozenset(area for area in AREAS if area in (only or drawn))
        if focused := {name: max(_FAULTS[name], _FOCUSED_RATE) for name in only if name in _FAULTS}:
            self._rates = focused
        if "revocation" in self.areas:
            self._rates["revoke machine"] = _REVOKING_RATE
        self.is_calm = False
        self._step = 0
        self._due: dict[int, str] = {}

    def strikes(self, fault: str) -> bool:
        hit = fault in self._rates and self.random() < self._rates[fault]
        if hit:
            self.struck[fault] += 1
        return hit

    def tempt(self) -> None:
        """Something has just begun, so the next few steps are worth interrupting."""
        for fault in self.mishaps:
            if fault in self._rates and self.random() < self._rates[fault]:
                self._due[self._step + self.randrange(_MOST_STEPS_AHEAD)] = fault

    def scale(self, factor: float) -> None:
        self._rates = {name: rate * factor for name, rate in self._rates.items() if factor}
        self._due.clear()
        self.is_calm = not factor

    def after_step(self) -> None:
        if fault := self._due.pop(self._step, None):
            self.struck[fault] += 1
            try:
                self.mishaps[fault]()
            except Exception as error:  # trio would log it, and drop the instrument.
                self.errors.append(error)
        self._step += 1

"""The day in figures. The log and the gateway's database both feed this, so that they agree."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import date
from typing import Literal, NamedTuple

from events.base import DecidedBy, Outcome
from events.inquiries import Kind
from pagr.audit.times import local_day

OFTEN = 3  # How many times the person allows something before a rule for it is worth considering.

REMOTE = ("text", "dashboard", "step_up")


class Entry(NamedTuple):
    """One request, in the terms that both sources have."""

    kind: Kind
    project: str
    asked_ms: int
    deadline_ms: int
    outcome: Outcome | Literal["pending"]
    by: DecidedBy | None
    ended_at_once: bool  # As it arrived, so nobody was asked.
    lasted_ms: int | None  # Until its end was recorded, if that is known.
    is_textable: bool  # By its tier, or by a rule that says to ask.
    texts: int | None = None  # How many channels took its prompt. Only the gateway knows.

    @property
    def waited_ms(self) -> int | None:
        """No agent waits on Pagr past the deadline, however late the expiry was recorded."""
        if self.ended_at_once or self.lasted_ms is None:
            return None
        return max(min(self.lasted_ms, self.deadline_ms - self.asked_ms), 0)

    @property
    def is_answered(self) -> bool:
        return by_a_person(self.outcome, self.by)


def by_a_person(outcome: str, by: DecidedBy | None) -> bool:
    return by in REMOTE or (by == "terminal" and outcome != "canceled")


@dataclass
class Texts:
    put_to_you: int = 0  # Requests that could have been texted. The next four add up to it.
    texted: int = 0
    terminal_first: int = 0
    not_texted: int = 0
    unknown: int = 0
    sent: int = 0
    saved: int = 0

    @property
    def is_known(self) -> bool:
        return self.unknown == 0 or self.unknown < self.put_to_you

    def add(self, entry: Entry) -> None:
        if not entry.is_textable:
            return
        self.saved += entry.by == "rule"
        if entry.ended_at_once:
            return
        self.put_to_you += 1
        if entry.texts is None:
            self.unknown += 1
        elif entry.texts:
            self.texted += 1
            self.sent += entry.texts
        elif entry.by == "terminal":
            self.terminal_first += 1
        else:
            self.not_texted += 1


@dataclass
class Waiting:
    count: int = 0
    total_ms: int = 0
    elapsed_ms: int = 0  # While at least one request waited.
    timed_out_ms: int = 0
    longest_ms: int = 0
    longest: Entry | None = None
    unknown: int = 0  # Waits that have ended, at a time that is not known.
    _stretch: tuple[int, int] | None = None  # The latest run of waits that overlap.

    def add(self, entry: Entry) -> None:
        """In the order in which they were asked."""
        waited = entry.waited_ms
        if waited is None:
            self.unknown += not entry.ended_at_once and entry.outcome != "pending"
            return
        self.count += 1
        self.total_ms += waited
        self.timed_out_ms += waited * (entry.outcome == "timed_out")
        if self.longest is None or waited > self.longest_ms:
            self.longest, self.longest_ms = entry, waited
        start, end = entry.asked_ms, entry.asked_ms + waited
        # One that lies wholly before the stretch shows a clock that was set back.
        if self._stretch is None or start > self._stretch[1] or end < self._stretch[0]:
            self._stretch = start, start
        first, last = self._stretch
        self._stretch = min(first, start), max(last, end)
        self.elapsed_ms += max(first - start, 0) + max(end - last, 0)


@dataclass
class Day:
    requests: int = 0
    answered: int = 0
    automatic: int = 0
    timed_out: int = 0
    waited_ms: int = 0

    @property
    def other(self) -> int:
        return self.requests - self.answered - self.automatic - self.timed_out

    def add(self, entry: Entry) -> None:
        self.requests += 1
        self.answered += entry.is_answered
        self.automatic += entry.by in ("rule", "smart")
        self.timed_out += entry.outcome == "timed_out"
        self.waited_ms += entry.waited_ms or 0


@dataclass
class Figures:
    kinds: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    # By outcome, how many were the doing of "you", a "rule", "smart" approvals or a "fault".
    deciders: defaultdict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    texts: Texts = field(default_factory=Texts)
    waiting: Waiting = field(default_factory=Waiting)
    days: defaultdict[date, Day] = field(default_factory=lambda: defaultdict(Day))

    @property
    def requests(self) -> int:
        return self.kinds.total()


def figures_of(entries: Iterable[Entry]) -> Figures:
    """Oldest first. Memory grows only with the number of days."""
    figures = Figures()
    for entry in entries:
        figures.kinds[entry.kind] += 1
        figures.outcomes[entry.outcome] += 1
        if entry.by and entry.outcome in ("allowed", "denied"):
            figures.deciders[entry.outcome]["you" if entry.is_answered else entry.by] += 1
        figures.texts.add(entry)
        figures.waiting.add(entry)
        if day := local_day(entry.asked_ms):
            figures.days[day].add(entry)
    return figures

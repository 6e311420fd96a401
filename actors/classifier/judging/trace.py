"""Which command raised which reason. The tier needs none of this, but the person's rules do."""

from dataclasses import dataclass, field
from typing import NamedTuple

from actors.classifier.judging.findings import Findings, Rule
from actors.classifier.shell.values import Folders
from events.edits import Span


class Cause(NamedTuple):
    """Why something is more than Tier A."""

    rule: Rule
    path: str


@dataclass(eq=False)
class Run:
    """One program that is started."""

    argv: list[str]
    folders: Folders
    causes: list[Cause] = field(default_factory=list)
    args: list[str] = field(default_factory=list)  # Those that were left for its row.
    rule: Rule | None = None  # Of that row.
    subcommand: tuple[str, ...] = ()
    is_opaque: bool = False


@dataclass(eq=False)
class Part:
    """One simple command of the request's own line."""

    runs: list[Run] = field(default_factory=list)  # Its program, and then those that it starts.
    around: list[Cause] = field(default_factory=list)  # Of its redirects, variables and expansions.
    substituted: list[Run] = field(default_factory=list)
    data: list[str] = field(default_factory=list)  # Arguments known to be a pattern or a message.


class Trace(Findings):
    def __init__(self) -> None:
        super().__init__()
        self.parts: list[Part] = []
        self.loose: list[Cause] = []  # Of the request as a whole.
        self.runs: list[Run] = []
        self.changed: list[tuple[str, str]] = []  # Each path as it is spelled, and where it leads.
        self.part: Part | None = None
        self._open: list[Run] = []

    def begin_part(self) -> None:
        self.part = Part()
        self.parts.append(self.part)

    def enter(self, argv: list[str], folders: Folders, depth: int) -> Run:
        run = Run(argv, folders)
        if self.part:
            is_its_own = self._open[0] in self.part.runs[:1] if self._open else not depth
            (self.part.runs if is_its_own else self.part.substituted).append(run)
        self.runs.append(run)
        self._open.append(run)
        return run

    def leave(self) -> None:
        self._open.pop()

    def add(
        self,
        rule: Rule,
        part: str = "",
        path: str = "",
        only_text: bool = False,
        where: tuple[Span, ...] = (),
        word: tuple[Span, ...] = (),
    ) -> None:
        super().add(rule, part, path, only_text, where, word)
        if rule.tier == "A":
            return
        if self._open:
            self._open[-1].causes.append(Cause(rule, path))
        else:
            (self.part.around if self.part else self.loose).append(Cause(rule, path))

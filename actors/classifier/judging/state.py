"""The state of one shell, through which every part of judging notes what it finds."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Self

from actors.classifier.judging import common, sensitive
from actors.classifier.judging.contents import FileContents, SavedFiles
from actors.classifier.judging.executed import Executed
from actors.classifier.judging.findings import Findings, Rule
from actors.classifier.judging.paths import Access, PathJudge
from actors.classifier.judging.trace import Trace
from actors.classifier.shell.budget import COMMAND_STEPS, Budget
from actors.classifier.shell.origins import Written, made_from, spans_of, written
from actors.classifier.shell.patterns import Matched
from actors.classifier.shell.script import Command, Operator
from actors.classifier.shell.values import (
    NOTHING,
    UNKNOWN,
    Folders,
    Stream,
)
from events.actions import Place
from events.edits import Span
from events.facts import Facts
from events.patterns import lazily

MAX_WRAPPERS = 4
_MAX_VARIABLES = 256
ASSIGNMENT = lazily(r"([A-Za-z_]\w*+)(?:\[[^\]]*+\])?\+?=")
SEPARATOR = lazily(r"[;|\n&](?:(?<!&)|&)")  # Or "&&", spelled so that a search is quick.
_VARIABLE_LEFT_UNKNOWN = lazily(r"\0\$\{(\w++)\}")


class Outcome:
    """What a command leaves for those after it."""

    stdin: Stream
    output: Stream
    moved_to: Folders | None
    may_fail: bool


class Shell(ABC):
    """An inner shell is a copy that shares the findings and the budget.

    A word or an argument can hold a script in its turn. The abstract methods lead back to the
    interpreter for that.
    """

    # Copying through `__dict__` would slow every later use of an attribute.
    __slots__: tuple[str, ...] = (
        "_max_depth", "_output_may_run", "_pipeline", "budget", "depth", "executed",
        "file_contents", "findings", "folders", "only_text", "part", "paths", "place", "saved",
        "scanning", "steps_after", "trace", "variables", "where",
    )  # fmt: skip

    def __init__(self, place: Place, facts: Facts, findings: Findings) -> None:
        self.place = place
        self.findings = findings
        self.trace = findings if isinstance(findings, Trace) else None
        self.budget = Budget()
        self.paths = PathJudge(place, facts, self.budget)
        self.file_contents = FileContents()
        self.saved = SavedFiles()
        self.executed = Executed()
        self.folders: Folders = (place.cwd,)
        self.variables: dict[str, list[str]] = {}
        self.depth = 0
        self._max_depth = MAX_WRAPPERS
        self.part = ""  # The command being judged, as it was written.
        self.where: tuple[Span, ...] = ()  # What a finding would mark in the request.
        self._pipeline: tuple[Span, ...] = ()  # The commands that feed this one.
        self.steps_after: list[Command | Operator] = []  # The next two, if nothing is redirected.
        self.only_text = False  # Reading text that may be prose: only Tier C counts.
        self.scanning = False  # In the last-resort scan, which unwraps nothing.
        self._output_may_run = False

    @abstractmethod
    def knows(self, name: str) -> bool:
        """Whether a word names a program that has rules."""

    @abstractmethod
    def run(self, text: str, stdin: Stream = NOTHING) -> Stream:
        """Judge a script, and return what it prints."""

    @abstractmethod
    def invoke(self, argv: list[str], stdin: Stream) -> Outcome:
        """Judge one command, whose words have been expanded."""

    @abstractmethod
    def read_text(self, text: str) -> None:
        """Look for Tier C commands in text that may be prose."""

    @abstractmethod
    def scan_loosely(self, text: str, stdin: Stream = NOTHING) -> None:
        """Look for Tier C commands in text that cannot be followed as a script."""

    @property
    def may_unwrap(self) -> bool:
        return self.depth < self._max_depth and not self.scanning

    @contextmanager
    def deeper(self) -> Iterator[None]:
        self.depth += 1
        yield
        self.depth -= 1

    @contextmanager
    def also_marking(self, text: str) -> Iterator[None]:
        """For text that a command is given from elsewhere in the request, such as a heredoc."""
        outer = self.where
        self.where += spans_of(text)
        yield
        self.where = outer

    def note(self, rule: Rule, path: str = "", word: str = "") -> None:
        """`word` is the argument that the rule is about, if it is not about the whole command."""
        where = self.where
        if rule.tier != "C" and not word:
            if not self.only_text:
                self.findings.add(rule, self.part, path, False, where)
            return
        about = (word.spans if isinstance(word, Matched) else spans_of(word)) if word else ()
        if rule is common.REMOTE_SCRIPT and where and self._pipeline:  # `sh` alone says little.
            where = ((min(self._pipeline[0][0], where[0][0]), where[0][1]), *where[1:])
        if word and rule.tier == "C" and rule is not common.PRODUCTION_NAME and not self.scanning:
            self.executed.word(word)
        if not self.only_text:
            self.findings.add(rule, self.part, path, where=where, word=about)
        elif rule.tier == "C":
            self.findings.add(rule, self.part, only_text=True, where=where, word=about)

    def touch(self, path: str, access: Access, folders: Folders | None = None) -> None:
        for rule, named in self.paths.judge(path, folders or self.folders, access):
            self.note(rule, named, "" if rule in (common.WRITE, common.DELETE) else path)
        if self.trace and access not in ("list", "read") and not self.only_text:
            self.trace.changed += self.paths.places_of(path, folders or self.folders)

    def run_inner(self, text: str, folders: Folders, stdin: Stream = NOTHING) -> Stream:
        text = self._as_script(text)
        if not self.may_unwrap:
            self.scan_loosely(text)
            return NOTHING
        inner = self._inner()
        inner.folders = folders
        return inner.run(text, stdin)

    def capture(self, text: str) -> Stream:
        outer, self._output_may_run = self._output_may_run, True
        output = self.run_inner(text, self.folders)
        self._output_may_run = outer
        return output

    def unwrap(self, argv: list[str], folders: Folders, stdin: Stream) -> Outcome | None:
        self.note(common.WRAPPER)
        if not self.may_unwrap:
            self.scan_loosely(" ".join(argv), stdin)
            return None
        inner = self._inner()
        inner.folders = folders
        while argv and (argv[0] in ("-", "!") or ASSIGNMENT.match(argv[0])):
            inner.assign(argv[:1])
            argv = argv[1:]
        return inner.invoke(argv, stdin) if argv else None

    def mention_text(self, value: str) -> None:
        """An argument that is not known to be data may hide commands behind a separator."""
        if SEPARATOR.search(value):
            self.read_text(value)

    def discard(self, stream: Stream) -> None:
        """A heredoc that nothing took as code or as a message is still read as commands."""
        if stream.unread and stream.text:
            self.read_text(stream.text)

    def check_secret_variables(self, text: str) -> None:
        if any(map(sensitive.is_secret_name, _VARIABLE_LEFT_UNKNOWN.findall(text))):
            self.note(common.SECRET_VARIABLE)

    def assign(self, choices: list[str]) -> None:
        """Each choice is `NAME=value` for the same name."""
        found = ASSIGNMENT.match(choices[0])
        if not found:
            return
        self.note(common.ASSIGNMENT)
        values = [choice[found.end() :] for choice in choices]
        # The assignment may be skipped at run time, so the earlier values stay possible.
        self._remember(found[1], list(dict.fromkeys(values + self.variables.get(found[1], []))))
        if self.only_text:
            return
        for value in values:
            named = value.removeprefix(self.place.root) if " " not in value else ""
            if sensitive.is_production(found[1]) or sensitive.is_production(named):
                self.note(common.PRODUCTION_NAME)
            if sensitive.HOLDS_A_COMMAND.fullmatch(found[1]):
                self.read_text(value)

    def _as_script(self, text: str) -> str:
        """Text whose own place is not known takes that of the command at hand."""
        return self._placed(made_from(text, text.replace(UNKNOWN, "")))

    def _placed(self, text: str) -> str:
        return text if isinstance(text, Written) or not self.where else written(text, self.where[0])

    def _inner(self) -> Self:
        self.budget.spend(COMMAND_STEPS)
        inner = object.__new__(type(self))  # `copy.copy` takes four times as long.
        for name in _attributes(type(self)):
            setattr(inner, name, getattr(self, name))
        inner.variables = dict(self.variables)
        inner.depth += 1
        return inner

    def _remember(self, name: str, values: list[str]) -> None:
        if name in self.variables or len(self.variables) < _MAX_VARIABLES:
            self.variables[name] = values


@cache
def _attributes(kind: type) -> list[str]:
    return [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]

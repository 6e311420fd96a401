"""What a file of rules offers, and the index of all such files by program."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from actors.classifier.judging.call import Call
from actors.classifier.judging.rows import Row, Rows

Handler = Callable[[Call], None]


@dataclass(frozen=True)
class Subject:
    """One file's rules. `options` are flags that any of a program's subcommands accepts.

    A handler takes over a program whose arguments no row can describe.
    """

    rows: Sequence[Row] = ()
    options: Mapping[str, str] = field(default_factory=dict)
    handlers: Mapping[str, Handler] = field(default_factory=dict)


class Program(Rows):
    handler: Handler | None = None


class Catalogue(NamedTuple):
    """All that the interpreter knows of programs."""

    find: Callable[[str], Program | None]
    usual_spelling: Callable[[str], str]
    version_flags: Mapping[str, tuple[str, ...]]
    judge_unlisted: Handler  # For a call whose row, if it has one, does not say what it does.


def index(subjects: Iterable[Subject]) -> dict[str, Program]:
    programs = defaultdict[str, Program](Program)
    for subject in subjects:
        for row in subject.rows:
            for name in row.pattern.split()[0].split("|"):
                programs[name].rows.append(row)
        for names, options in subject.options.items():
            for name in names.split("|"):
                programs[name].options += f" {options}"
        for names, handler in subject.handlers.items():
            for name in names.split("|"):
                if programs[name].handler:
                    raise ValueError(f"two handlers for {name}")
                programs[name].handler = handler
    return dict(programs)

"""The options that choose a period and projects, for each command that looks back."""

import time
from typing import TYPE_CHECKING, Annotated

import typer

from events.errors import BadUsage

if TYPE_CHECKING:
    from pagr.audit.selection import Selection

SinceOption = Annotated[
    str | None,
    typer.Option(
        metavar="TIME", help="Asked at or after: today, yesterday, an age (2h, 7d) or an ISO time."
    ),
]
UntilOption = Annotated[str | None, typer.Option(metavar="TIME", help="Asked before that.")]
WholeLogFlag = Annotated[
    bool, typer.Option("--whole-log", help="With --since, read and check the older records too.")
]
ProjectsOption = Annotated[
    list[str] | None, typer.Option(metavar="NAME", help="A project's name or id. May repeat.")
]


def select(since: str | None, until: str | None, projects: list[str] | None) -> "Selection":
    from pagr.audit.selection import Selection
    from pagr.audit.times import parse_time

    now_ms = time.time_ns() // 1_000_000
    since_ms = None if since is None else parse_time(since, now_ms)
    until_ms = None if until is None else parse_time(until, now_ms)
    if since_ms is not None and until_ms is not None and since_ms > until_ms:
        raise BadUsage("--since is later than --until.", "Swap them, as in --since 2h --until 1h.")
    return Selection(since_ms, until_ms, projects or ())

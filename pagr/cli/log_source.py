"""Which log an auditing command reads."""

import gc
import signal
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NamedTuple

import typer

from pagr.state.home import Home

if TYPE_CHECKING:
    from events.records import Head

# Records form no cycles, and at the usual 700 a tenth of a replay goes on looking for some.
_OBJECTS_A_COLLECTION = 100_000

LogOption = Annotated[
    Path | None,
    typer.Option(
        "--log", metavar="DIR", exists=True, file_okay=False, help="A copied or set-aside log."
    ),
]


class LogSource(NamedTuple):
    folder: Path
    is_being_written: Callable[[], bool]
    after: "Head | None" = None  # What comes up to here is not read.

    def since(self, since_ms: int | None) -> "LogSource":
        from pagr.audit.skipping import last_skippable

        if since_ms is None:
            return self
        return self._replace(after=last_skippable(self.folder, since_ms))

    @property
    def first(self) -> int | None:
        """The first record that is read, if older ones are skipped."""
        return self.after.seq + 1 if self.after else None


def open_log(chosen: Path | None) -> LogSource:
    from events.errors import Refused
    from pagr.audit.chain import segments
    from pagr.services.locks import is_held

    # Exit code 1 means damage, so a reader such as `head` that leaves early must not cause it.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    gc.set_threshold(_OBJECTS_A_COLLECTION)
    home = Home.locate()
    if chosen is None or chosen.resolve() == home.event_log:
        return LogSource(home.event_log, lambda: is_held(home, "bridge"))
    if not segments(chosen):
        raise Refused(f"{chosen} holds no log.", "Name the folder that has the .jsonl files.")
    return LogSource(chosen, lambda: False)

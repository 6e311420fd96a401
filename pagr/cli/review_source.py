"""What `pagr history` and `pagr stats` read: the log, and what this machine's gateway adds."""

import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from events.errors import PagrError
from pagr.audit.chain import read_chain
from pagr.audit.describe import counted
from pagr.audit.figures import Entry
from pagr.audit.marker import read_marker
from pagr.audit.replay import Replay
from pagr.audit.selection import Selection
from pagr.audit.story import Story
from pagr.cli.findings import projects_line, skipped_line
from pagr.cli.log_source import LogSource
from pagr.gateway.admin import GatewayAdmin
from pagr.gateway.store.review import OnPhone, Review
from pagr.state.home import Home
from pagr.system.faults import database_fault
from pagr.system.terminal import say, warn


class ReviewSource:
    def __init__(
        self, home: Home, log: LogSource, selection: Selection, gateway: Review | None
    ) -> None:
        self.home, self.log, self.selection = home, log, selection
        self.audit = Replay()
        self._gateway = gateway
        self._projects: set[str] = set()

    def requests(self) -> Iterator[tuple[Story, Entry, int | None]]:
        """Oldest first, each with its number on the phone. It can be read once."""
        for story in self.audit.stories(read_chain(*self.log)):
            self._projects.add(story.request.project)
            if self.selection.holds(story):
                number, texts = self._on_phone(story.request.approval_id) or (None, None)
                yield story, story.entry._replace(texts=texts), number

    def say_none(self) -> None:
        if self.audit.damage:
            return
        is_empty = not (self._projects or self.log.first)
        say("The log holds no request." if is_empty else "No request matches.")
        if self.selection.projects and self._projects:
            say(projects_line(self._projects, self.log.first))

    def _on_phone(self, approval_id: str) -> OnPhone | None:
        try:
            return self._gateway.on_phone(approval_id) if self._gateway else None
        except sqlite3.Error as error:
            self._gateway = None
            _go_without_gateway(database_fault(error, self.home.database))
            return None


@contextmanager
def reviewing(home: Home, log: LogSource, selection: Selection) -> Iterator[ReviewSource]:
    """Afterwards it says what is amiss with the log, and raises if that is damaged."""
    with ExitStack() as stack:
        try:
            gateway = stack.enter_context(GatewayAdmin(home).reviewing())
        except PagrError as error:
            gateway = None
            _go_without_gateway(error)
        source = ReviewSource(home, log, selection, gateway)
        yield source
    if log.first:
        warn(skipped_line(log.first))
    elif read_marker(log.folder):
        warn("The log was pruned, so older requests may be missing. `pagr log verify` says when.")
    if violations := source.audit.violations:
        warn(f"The log holds {counted(len(violations), 'violation')}. `pagr replay` lists them.")
    if damage := source.audit.damage:
        warn(f"Nothing from record {damage.seq} on is counted or shown.")
        raise damage


def _go_without_gateway(error: PagrError) -> None:
    warn(f"The phone's numbers and texts are left out. {error.message} {error.hint}")

"""Which connection a query goes to. A serving gateway has a writer and readers; others, one."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

if TYPE_CHECKING:
    import trio


class StrayWrite(RuntimeError):
    """A bug. SQLite's own error would pass for a fault of the disk."""

    def __init__(self) -> None:
        super().__init__("A serving gateway writes only inside `patient_transaction`.")


class Queries(Protocol):
    """What the store's subjects use: a plain connection, or `Connections`."""

    @property
    def in_transaction(self) -> bool: ...

    def execute(self, query: str, values: Any = (), /) -> sqlite3.Cursor: ...

    def executemany(self, query: str, rows: Iterable[Any], /) -> sqlite3.Cursor: ...


class Connections:
    def __init__(self, writer: sqlite3.Connection) -> None:
        self.writer = writer
        self.turn: trio.Lock | None = None  # Held from a transaction's start until it is durable.
        self.thread_reader = writer  # For a query that is too slow for the event loop.
        self._reader = self._current = writer
        self._after_commit: list[Callable[[], None]] | None = None

    def share(self, turn: "trio.Lock") -> None:
        """From now on no query waits, and none outside `writing` sees what is not yet durable."""
        path = Path(self.writer.execute("PRAGMA database_list").fetchone()[2])
        # A spill would sync in the middle of a transaction.
        self.writer.executescript("PRAGMA busy_timeout = 0; PRAGMA cache_spill = OFF;")
        self.thread_reader = _open_reader(path)
        self._reader = self._current = _open_reader(path)
        self.turn = turn

    def close(self) -> None:
        for connection in (self.thread_reader, self._reader, self.writer):
            connection.close()

    @property
    def in_transaction(self) -> bool:
        return self._current.in_transaction

    def execute(self, query: str, values: Any = ()) -> sqlite3.Cursor:
        try:
            return self._current.execute(query, values)
        except sqlite3.OperationalError as error:
            is_refused = error.sqlite_errorcode == sqlite3.SQLITE_READONLY
            if is_refused and self._current is not self.writer:
                raise StrayWrite from error
            raise

    def executemany(self, query: str, rows: Iterable[Any]) -> sqlite3.Cursor:
        return self.for_writing().executemany(query, rows)

    def for_writing(self) -> sqlite3.Connection:
        if self._current is not self.writer:
            raise StrayWrite
        return self.writer

    @contextmanager
    def writing(self) -> Iterator[list[Callable[[], None]]]:
        """Yields what is to be called after the commit."""
        self._current, self._after_commit = self.writer, []
        try:
            yield self._after_commit
        finally:
            self._current, self._after_commit = self._reader, None

    def after_commit(self, act: Callable[[], None]) -> None:
        """At once, unless other tasks will run before what is being written can be read."""
        if self._after_commit is None:
            act()
        else:
            self._after_commit.append(act)


def _open_reader(path: Path) -> sqlite3.Connection:
    """In WAL mode a reader waits for no writer."""
    existing = f"{path.as_uri()}?mode=rw"
    db = sqlite3.connect(
        existing, timeout=0, isolation_level=None, check_same_thread=False, uri=True
    )
    db.execute("PRAGMA query_only = ON")
    return db

"""The gateway's database, in memory. Migrating it and preparing its statements is done once."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import compress
from typing import Any, cast

from pagr.gateway.store.database import Store


class _Handle:
    """One gateway's connection, which can be pointed at another database."""

    def __init__(self, db: sqlite3.Connection) -> None:
        self.point_at(db)

    def point_at(self, db: sqlite3.Connection) -> None:
        self._db, self.execute = db, db.execute

    def __getattr__(self, name: str) -> Any:
        return getattr(self._db, name)

    @property
    def in_transaction(self) -> bool:
        return self._db.in_transaction

    def __enter__(self) -> None:
        pass

    def __exit__(self, failure: object, *_: object) -> None:
        if self._db.in_transaction:  # The connection's own would prepare its statement each time.
            self.execute("ROLLBACK" if failure else "COMMIT")


class Database:
    def __init__(self) -> None:
        self._db = _connect()
        Store(self._db)
        self._handle: _Handle | None = None
        names = self._db.execute("SELECT name FROM sqlite_schema WHERE type = 'table'")
        self._tables = [name for (name,) in names]
        self._has_rows = "SELECT " + ", ".join(f"EXISTS (SELECT 1 FROM {t})" for t in self._tables)
        # Setting a pragma again, as each new `Store` does, would discard what is prepared.
        self._db.set_authorizer(_ignore_repeated_pragma)

    def open(self) -> Store:
        """What was committed stays. The last gateway's dying tasks get a copy that nobody reads."""
        if self._handle:
            copy = _connect()
            self._db.backup(copy)
            self._handle.point_at(copy)
        self._handle = _Handle(self._db)
        return Store(cast(sqlite3.Connection, self._handle))

    def empty(self) -> None:
        self._handle = None
        self._db.rollback()
        has_rows = self._db.execute(self._has_rows).fetchone()
        for table in reversed(list(compress(self._tables, has_rows))):  # What refers goes first.
            self._db.execute(f"DELETE FROM {table}")


_spare: list[Database] = []


@contextmanager
def reused_database() -> Iterator[Database]:
    database = _spare.pop() if _spare else Database()
    yield database
    database.empty()
    _spare.append(database)


def _connect() -> sqlite3.Connection:
    return sqlite3.connect(":memory:", isolation_level=None, cached_statements=1000)


def _ignore_repeated_pragma(action: int, name: str | None, *_: object) -> int:
    is_repeat = (action, name) == (sqlite3.SQLITE_PRAGMA, "foreign_keys")
    return sqlite3.SQLITE_IGNORE if is_repeat else sqlite3.SQLITE_OK

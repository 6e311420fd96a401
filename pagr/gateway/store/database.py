"""Opening the database. The CLI and the gateway may have it open together."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from events.errors import PagrError
from pagr.faults import database_fault
from pagr.gateway.store.approvals import Approvals
from pagr.gateway.store.attempts import Attempts
from pagr.gateway.store.channels import Channels
from pagr.gateway.store.credentials import Credentials
from pagr.gateway.store.devices import Devices
from pagr.gateway.store.migrations import MIGRATIONS
from pagr.gateway.store.notes import Notes
from pagr.gateway.store.outbox import Outbox
from pagr.gateway.store.owner import Owner
from pagr.gateway.store.pairings import Pairings
from pagr.gateway.store.runs import Runs
from pagr.gateway.store.tokens import Tokens


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.isolation_level = None  # Transactions are opened by hand.
        db.execute("PRAGMA foreign_keys = ON")
        self._migrate()
        self.owner = Owner(db)
        self.devices = Devices(db)
        self.approvals = Approvals(db)
        self.channels = Channels(db)
        self.outbox = Outbox(db)
        self.notes = Notes(db)
        self.runs = Runs(db)
        self.credentials = Credentials(db)
        self.tokens = Tokens(db)
        self.attempts = Attempts(db)
        self.pairings = Pairings(db)

    @classmethod
    def open(cls, path: Path) -> "Store":
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # It holds keys and tokens.
        try:
            db = sqlite3.connect(path, timeout=10)
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            )
            return cls(db)
        except sqlite3.Error as error:
            raise database_fault(error, path) from error

    def close(self) -> None:
        self._db.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Never await inside one: every task shares the connection."""
        self._db.execute("BEGIN IMMEDIATE")
        with self._db:
            yield

    def _migrate(self) -> None:
        if self._version() == len(MIGRATIONS):
            return
        with self.transaction():
            version = self._version()
            if version > len(MIGRATIONS):
                raise PagrError("A newer Pagr wrote the gateway's database.", "Upgrade Pagr.")
            for script in MIGRATIONS[version:]:
                for statement in script.split(";"):  # `executescript` would commit halfway.
                    self._db.execute(statement)
            self._db.execute(f"PRAGMA user_version = {len(MIGRATIONS)}")

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

"""Opening the database. The CLI and the gateway may have it open together."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from events.errors import PagrError
from pagr.gateway.store.answered_questions import AnsweredQuestions
from pagr.gateway.store.approvals import Approvals
from pagr.gateway.store.asides import Asides
from pagr.gateway.store.attempts import Attempts
from pagr.gateway.store.channels import Channels
from pagr.gateway.store.connections import Connections
from pagr.gateway.store.continuations import Continuations
from pagr.gateway.store.credentials import Credentials
from pagr.gateway.store.devices import Devices
from pagr.gateway.store.exchanges import Exchanges
from pagr.gateway.store.expiries import Expiries
from pagr.gateway.store.heads import Heads
from pagr.gateway.store.history import History
from pagr.gateway.store.kept_orders import KeptOrders
from pagr.gateway.store.migrations import MIGRATIONS
from pagr.gateway.store.notes import Notes
from pagr.gateway.store.outbox import Outbox
from pagr.gateway.store.overdue import Overdue
from pagr.gateway.store.owner import Owner
from pagr.gateway.store.pairings import Pairings
from pagr.gateway.store.presences import Presences
from pagr.gateway.store.pruning import Pruning
from pagr.gateway.store.review import Review
from pagr.gateway.store.rules import Rules
from pagr.gateway.store.runs import Runs
from pagr.gateway.store.stalls import Stalls
from pagr.gateway.store.steps import Steps
from pagr.gateway.store.subscriptions import Subscriptions
from pagr.gateway.store.tokens import Tokens
from pagr.system.faults import database_fault


class Store:
    def __init__(self, db: sqlite3.Connection) -> None:
        self._db = db
        db.isolation_level = None  # Transactions are opened by hand.
        db.execute("PRAGMA foreign_keys = ON")
        self.connections = Connections(db)
        self._migrate()
        queries = self.connections
        self.owner = Owner(queries)
        self.devices = Devices(queries)
        self.heads = Heads(queries)
        self.approvals = Approvals(queries)
        self.history = History(queries)
        self.steps = Steps(queries)
        self.channels = Channels(queries)
        self.subscriptions = Subscriptions(queries)
        self.outbox = Outbox(queries)
        self.answered_questions = AnsweredQuestions(queries)
        self.expiries = Expiries(queries)
        self.notes = Notes(queries)
        self.stalls = Stalls(queries)
        self.asides = Asides(queries)
        self.presences = Presences(queries)
        self.kept_orders = KeptOrders(queries)
        self.overdue = Overdue(queries)
        self.runs = Runs(queries)
        self.exchanges = Exchanges(queries)
        self.continuations = Continuations(queries)
        self.rules = Rules(queries)
        self.review = Review(queries)
        self.credentials = Credentials(queries)
        self.tokens = Tokens(queries)
        self.attempts = Attempts(queries)
        self.pairings = Pairings(queries)
        self.pruning = Pruning(queries)

    @classmethod
    def open(cls, path: Path) -> "Store":
        if not path.exists():
            os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))  # It holds keys and tokens.
        try:
            db = sqlite3.connect(path, timeout=10, check_same_thread=False)
            db.executescript(
                "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            )
            return cls(db)
        except sqlite3.Error as error:
            raise database_fault(error, path) from error

    def close(self) -> None:
        self.connections.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """An inner one joins the outer, which in a serving gateway is a `patient_transaction`."""
        db = self.connections.for_writing()
        if db.in_transaction:
            yield
            return
        db.execute("BEGIN IMMEDIATE")
        with db:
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

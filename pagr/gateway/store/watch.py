"""Noticing that the running gateway's database is no longer the file of that name."""

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from events.errors import PagrError
from pagr.gateway.store.opening import DatabaseLost, accept_loss, open_store
from pagr.gateway.store.owner import Owner
from pagr.gateway.store.stamp import Stamp, save_stamp
from pagr.state.home import Home
from pagr.system.folders import is_at
from pagr.system.terminal import warn


@contextmanager
def watching_database(home: Home) -> Iterator[Callable[[], PagrError | None]]:
    """Yields a look, which returns what is wrong."""
    for note in accept_loss(home):
        warn(note)
    open_store(home).close()
    db = sqlite3.connect(home.database, timeout=10, isolation_level=None, check_same_thread=False)
    with closing(db):
        stamp = Stamp.of(Owner(db))
        db.execute("PRAGMA busy_timeout = 0")  # A look must not hold up a stop.
        # By name only: closing a descriptor of these files would drop SQLite's locks on them.
        paths = (Path(f"{home.database}{suffix}") for suffix in ("", "-wal", "-shm"))
        files = {path: path.stat() for path in paths if path.exists()}

        def look() -> PagrError | None:
            nonlocal stamp
            for path, seen in files.items():
                if is_at(seen, path):
                    continue
                if path == home.database:
                    return DatabaseLost(home, "replaced" if os.path.exists(path) else "deleted")
                return PagrError(f"{path} was deleted or replaced.", "Start Pagr again.")
            with suppress(sqlite3.Error):  # The gateway meets such a fault for itself.
                if (now := Stamp.of(Owner(db))) != stamp:
                    if not now.follows(stamp):
                        return DatabaseLost(home, "replaced")
                    save_stamp(home, stamp := now)
            return None

        try:
            yield look
        finally:
            # The journal keeps its name. Emptied into the file that was moved away, it leaves
            # that one whole, and cannot be mistaken for the journal of the one in its place.
            if look() and not is_at(files[home.database], home.database):
                with suppress(sqlite3.Error):
                    db.execute("PRAGMA wal_checkpoint(TRUNCATE)")

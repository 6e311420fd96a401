"""Writing from the gateway's event loop, which must wait neither for a lock nor for the disk."""

import math
import sqlite3
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext

import trio

from actors.wakeup import Wakeup
from pagr.gateway.store.database import Store
from pagr.system.faults import is_busy

FOREVER = math.inf
BRIEFLY = 2.0  # For a person who waits. The CLI's writes take far less.

_LOOK_SECONDS = 0.05


@asynccontextmanager
async def patient_transaction(store: Store, seconds: float = BRIEFLY) -> AsyncIterator[None]:
    """Its body runs once, and must not await. What a write depends on is read inside it.

    Another program's lock is waited out for `seconds`, and then raised as SQLite's busy error.
    No other transaction begins before the caller's next await.
    """
    connections = store.connections
    turn, db = connections.turn, connections.writer
    if turn is None:  # No gateway is serving from it, or it is in memory.
        with store.transaction():
            yield
        return
    await _begin(db, turn, seconds)
    try:
        changes = db.total_changes
        with connections.writing() as after_commit:
            yield
        if db.total_changes != changes:
            with trio.CancelScope(shield=True):
                # Not the usual limiter, whose threads may all be looking up names.
                await trio.to_thread.run_sync(db.commit, limiter=trio.CapacityLimiter(1))
    finally:
        turn.release()
        db.rollback()  # Ends one that failed or changed nothing.
    for act in after_commit:
        act()


async def _begin(db: sqlite3.Connection, turn: trio.Lock, seconds: float) -> None:
    """Returns holding `turn`, which is let go between tries so that each waiter can give up."""
    deadline = math.inf
    while True:
        try:
            turn.acquire_nowait()
        except trio.WouldBlock:
            await turn.acquire()
        try:
            await trio.lowlevel.checkpoint_if_cancelled()  # As by a revocation, while it woke.
            db.execute("BEGIN IMMEDIATE")
            return
        except BaseException as error:
            turn.release()
            deadline = min(deadline, trio.current_time() + seconds)
            if not is_busy(error) or trio.current_time() >= deadline:
                raise
        await trio.sleep(_LOOK_SECONDS)


async def until_unlocked(store: Store) -> None:
    async with patient_transaction(store, FOREVER):
        pass


class SideLine:
    """For writers that can come by the thousand. Any other waits behind one of them at most."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._front = trio.Lock()

    @asynccontextmanager
    async def transaction(self) -> AsyncIterator[None]:
        """A `patient_transaction` that never gives up."""
        is_shared = self._store.connections.turn is not None
        async with (
            self._front if is_shared else nullcontext(),
            patient_transaction(self._store, FOREVER),
        ):
            yield


class StoreWakeup(Wakeup):
    """Raised in a transaction, it wakes its waiters once they can read what was written."""

    def __init__(self, store: Store) -> None:
        super().__init__()
        self.count = 0  # For a waiter that has to await between its look and its wait.
        self._connections = store.connections

    def notify(self) -> None:
        self._connections.after_commit(self._wake)

    def _wake(self) -> None:
        self.count += 1
        super().notify()

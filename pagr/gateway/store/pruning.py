"""Deleting what has ended, so that the file stops growing: SQLite uses freed pages again.

A row goes when it is older than `OLDEST_MS`, or is not among the newest `MOST_ROWS` of its kind.
Two kinds of row stay all the same, since without them something old would pass for new: what is
younger than `YOUNGEST_MS`, and what a bridge or a service may yet repeat. The tables that are not
named here drop their own stale rows, or grow only when the person pairs a machine.
"""

import sqlite3
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from events.book import RECENT_APPROVALS
from events.moments import to_iso
from events.runs import RECENT_RUNS
from pagr.gateway.store.connections import Queries

_DAY_MS = 86_400_000

OLDEST_MS = 90 * _DAY_MS
MOST_ROWS = 10_000
YOUNGEST_MS = 2 * _DAY_MS  # Longer than a code rests, or a service holds back a reply.
# A bridge repeats its last endings on every connect, even once revoked and paired again. It orders
# them a little differently, hence twice as many.
KEPT_APPROVALS = 2 * RECENT_APPROVALS
KEPT_RUNS = 2 * RECENT_RUNS
KEPT_MESSAGE_IDS = 1000  # After a restart, a channel reads its last messages again, however old.
BATCH_ROWS = 200

_SKEW_MS = 3_600_000  # How far ahead of ours a service's clock may be.

_IS_DUE = "at < :youngest AND (at < :oldest OR place > :most)"
_APPROVALS = f"""
    SELECT id FROM (
        SELECT id, ends_ms AS at, row_number() OVER (ORDER BY rowid DESC) AS place,
            row_number() OVER (PARTITION BY device_id ORDER BY rowid DESC) AS by_arrival,
            rank() OVER (PARTITION BY device_id ORDER BY ends_ms DESC) AS by_end
        FROM approvals WHERE outcome NOT NULL
    ) WHERE {_IS_DUE} AND min(by_arrival, by_end) > {KEPT_APPROVALS} ORDER BY place DESC
"""
_RUNS = f"""
    SELECT id, session FROM (
        SELECT id, session, json_extract(session, '$.updatedAt') AS at,
            row_number() OVER (ORDER BY rowid DESC) AS place,
            row_number() OVER (PARTITION BY device_id ORDER BY rowid DESC) AS by_change
        FROM runs WHERE NOT active
    ) WHERE {_IS_DUE} AND by_change > {KEPT_RUNS}
"""
_RUN_MESSAGES = f"""
    SELECT channel, ref FROM (
        SELECT *, noticed_ms AS at, rank() OVER (ORDER BY noticed_ms DESC) AS place
        FROM run_messages_noticed
    ) WHERE {_IS_DUE}
"""
_MESSAGE_IDS = f"""
    SELECT channel, message_id, at FROM (
        SELECT *, noticed_ms AS at,
            rank() OVER (PARTITION BY channel ORDER BY noticed_ms DESC) AS place
        FROM inbox_noticed
    ) WHERE {_IS_DUE} AND place > {KEPT_MESSAGE_IDS}
"""

Rows = Sequence[Sequence[Any]]
Batch = Callable[[], object]


class Pruning:
    def __init__(self, db: Queries) -> None:
        self._db = db

    def batches(
        self, now_ms: int, wall_ms: int, reader: sqlite3.Connection | None = None
    ) -> Iterator[Batch]:
        """Call each in a transaction of its own. Other work may come between them.

        Choosing their rows is slow, and uses only `reader`, so that a thread can do it.
        """
        split = partial(_split, reader or self._db)
        for table, key in (("inbox", "message_id"), ("run_messages", "ref")):
            # A stamp from the future was made by a wrong clock, and would upset their order.
            query = (
                f"SELECT ?1, channel, {key} FROM {table} LEFT JOIN {table}_noticed"
                f" USING (channel, {key}) WHERE ifnull(noticed_ms > ?1, true)"
            )
            stamp = (
                f"INSERT OR REPLACE INTO {table}_noticed SELECT channel, {key}, ? FROM {table}"
                f" WHERE channel = ? AND {key} = ?"
            )
            yield from split(query, (wall_ms,), partial(self._db.executemany, stamp))
        yield from split(_APPROVALS, _limits(now_ms), self._drop_approvals)
        yield from split(_RUNS, _limits(wall_ms, to_iso), self._drop_runs)
        yield from split(_RUN_MESSAGES, _limits(wall_ms), self._drop_run_messages)
        yield from split(_MESSAGE_IDS, _limits(wall_ms), self._drop_message_ids)

    def _drop_approvals(self, rows: Rows) -> None:
        self._db.executemany("DELETE FROM answers WHERE approval_id = ?", rows)
        self._db.executemany("DELETE FROM prompts WHERE approval_id = ?", rows)
        self._db.executemany("DELETE FROM approvals WHERE id = ?", rows)

    def _drop_runs(self, rows: Rows) -> None:
        """Not one that has changed since it was chosen, or has been given an order."""
        query = (
            "DELETE FROM runs WHERE id = ? AND session = ?"
            " AND id NOT IN (SELECT session_id FROM run_orders)"
        )
        gone = [row[0] for row in rows if self._db.execute(query, row).rowcount]
        # A message that outlived its run would pass for one about a terminal's.
        marks = ", ".join("?" * len(gone))
        self._db.execute(f"DELETE FROM run_messages WHERE session_id IN ({marks})", gone)
        self._db.execute(f"DELETE FROM exchanges WHERE session_id IN ({marks})", gone)

    def _drop_run_messages(self, rows: Rows) -> None:
        self._db.executemany("DELETE FROM run_messages WHERE channel = ? AND ref = ?", rows)

    def _drop_message_ids(self, rows: Rows) -> None:
        """What was said by then becomes history, so it is still ignored if it comes again."""
        for channel, message_id, noticed_ms in rows:
            query = "DELETE FROM inbox WHERE channel = ? AND message_id = ?"
            self._db.execute(query, (channel, message_id))
            query = "UPDATE channels SET linked_ms = max(linked_ms, ?) WHERE kind = ?"
            self._db.execute(query, (noticed_ms + _SKEW_MS, channel))


def _split(db: Queries, query: str, values: Any, act: Callable[[Rows], object]) -> Iterator[Batch]:
    rows = db.execute(query, values).fetchall()
    for start in range(0, len(rows), BATCH_ROWS):
        yield partial(act, rows[start : start + BATCH_ROWS])


def _limits(now_ms: int, as_stored: Callable[[int], object] = int) -> dict[str, object]:
    oldest, youngest = (as_stored(max(now_ms - age, 0)) for age in (OLDEST_MS, YOUNGEST_MS))
    return {"oldest": oldest, "youngest": youngest, "most": MOST_ROWS}

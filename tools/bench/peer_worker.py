"""Times nah and eventsourcing from inside their own process. One JSON line each way."""

import json
import sys
import time
from functools import cache
from typing import Any

from eventsourcing.application import Application
from eventsourcing.domain import Aggregate, event
from nah.bash import classify_command


class Log(Aggregate):  # type: ignore[misc]
    @event("Noted")  # type: ignore[untyped-decorator]
    def note(self, fields: dict[str, Any]) -> None:
        pass


@cache
def _store() -> tuple[Any, Any]:
    store = Application(
        env={"PERSISTENCE_MODULE": "eventsourcing.sqlite", "SQLITE_DBNAME": "es.db"}
    )
    with store.recorder.datastore.transaction(commit=False) as cursor:
        cursor.execute("PRAGMA synchronous")
        if cursor.fetchone()[0] != 2:
            sys.exit("SQLite is not syncing fully")
    return store, Log()


def classify(commands: list[str]) -> list[float]:
    seconds = []
    for command in commands:
        started = time.perf_counter()
        classify_command(command)
        seconds.append(time.perf_counter() - started)
    return seconds


def append(events: list[dict[str, Any]], batches: int) -> float:
    store, log = _store()
    started = time.perf_counter()
    for _ in range(batches):
        for fields in events:
            log.note(fields)
        store.save(log)
    return time.perf_counter() - started


def replay() -> tuple[float, int]:
    store, log = _store()
    started = time.perf_counter()
    count = sum(1 for _ in store.events.get(log.id))
    return time.perf_counter() - started, count


if __name__ == "__main__":
    for line in sys.stdin:
        name, *arguments = json.loads(line)
        print(json.dumps(globals()[name](*arguments)), flush=True)

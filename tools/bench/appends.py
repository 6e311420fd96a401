"""Durable appends, 100 at a time, and reading them back, beside eventsourcing on SQLite."""

import statistics
import time
from itertools import islice

import msgspec
import trio

from actors.ledger.journal import Journal
from events.book import Book
from events.stored import ApprovalEvent, Event
from pagr.audit.chain import read_chain
from pagr.bridge.disk import LocalDisk
from tools.bench.large_log import write_large_log
from tools.bench.measure import Bench, peer, report

_BATCH = 100
_BATCHES_A_TURN = 50
_TURNS = 10


def run(bench: Bench) -> None:
    trio.run(_run, bench)


async def _run(bench: Bench) -> None:
    home = bench.scratch.home
    write_large_log(home / "sample", 2 * _BATCH)
    stored = (record.event for record in read_chain(home / "sample", lambda: False))
    events: list[Event] = list(islice((e for e in stored if isinstance(e, ApprovalEvent)), _BATCH))
    journal, book = Journal(LocalDisk(home / "log")), Book()
    await journal.recover(book, 0)
    with peer(bench.scratch, home) as call:
        writes, reads = [], []
        for _ in range(_TURNS):
            started = time.perf_counter()
            for _ in range(_BATCHES_A_TURN):
                await journal.append(events, 0)
                await journal.roll_if_full(book, 0)
            ours = time.perf_counter() - started
            theirs = call("append", msgspec.to_builtins(events), _BATCHES_A_TURN)
            writes.append((_BATCH * _BATCHES_A_TURN / ours, _BATCH * _BATCHES_A_TURN / theirs))
        for _ in range(5):
            started = time.perf_counter()
            count = sum(1 for _ in read_chain(home / "log", lambda: False))
            ours = time.perf_counter() - started
            theirs, their_count = call("replay")
            reads.append((count / ours, their_count / theirs))
    for label, turns in (("appends", writes), ("read back, ours with its chain check", reads)):
        pagr, other = map(statistics.median, zip(*turns, strict=True))
        report(label, f"{pagr:,.0f} a second, eventsourcing {other:,.0f}: {pagr / other:.1f}×")

"""Durable appends, 100 at a time, beside eventsourcing on SQLite and a bare write and sync."""

import os
import statistics
import time
from itertools import islice
from pathlib import Path

import msgspec
import trio

from actors.ledger.journal import Journal
from events.book import Book
from events.moments import to_iso
from events.records import Head, seal_batch
from events.stored import ApprovalEvent, Event
from pagr.audit.chain import read_chain
from pagr.bridge.disk import LocalDisk
from pagr.system.files import sync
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
        turns, reads = [], []
        for _ in range(_TURNS):
            started = time.perf_counter()
            for _ in range(_BATCHES_A_TURN):
                await journal.append(events, 0)
                await journal.roll_if_full(book, 0)
            ours = time.perf_counter() - started
            theirs = call("append", msgspec.to_builtins(events), _BATCHES_A_TURN)
            bare = _bare(home / "bare", seal_batch(events, journal.head, to_iso(0))[0])
            turns.append((ours, theirs, bare, _sealing(events), await _handing_over()))
        for _ in range(5):
            started = time.perf_counter()
            count = sum(1 for _ in read_chain(home / "log", lambda: False))
            ours = time.perf_counter() - started
            theirs, their_count = call("replay")
            reads.append((count / ours, their_count / theirs))
    ours, theirs, bare, sealing, handing = (
        statistics.median(seconds) / _BATCHES_A_TURN for seconds in zip(*turns, strict=True)
    )
    _beside("appends", _BATCH / ours, _BATCH / theirs)
    _beside("a bare write and sync of the same bytes", _BATCH / bare, _BATCH / theirs)
    report("a batch", f"{ours * 1e6:,.0f} µs, {ours / bare:.2f}× the bare {bare * 1e6:,.0f} µs")
    parts = f"{sealing * 1e6:.0f} µs to encode and hash, {handing * 1e6:.0f} µs for the thread"
    report("of that", parts)
    ours, theirs = map(statistics.median, zip(*reads, strict=True))
    _beside("read back, ours with its chain check", ours, theirs)


def _beside(label: str, rate: float, theirs: float) -> None:
    report(label, f"{rate:,.0f} a second, eventsourcing {theirs:,.0f}: {rate / theirs:.1f}×")


def _bare(path: Path, data: bytes) -> float:
    """Bytes that are ready, on the calling thread, into one file that only grows."""
    with path.open("ab", buffering=0) as file:
        started = time.perf_counter()
        for _ in range(_BATCHES_A_TURN):
            file.write(data)
            sync(file.fileno())
        return time.perf_counter() - started


def _sealing(events: list[Event]) -> float:
    started = time.perf_counter()
    for _ in range(_BATCHES_A_TURN):
        seal_batch(events, Head(), to_iso(0))
    return time.perf_counter() - started


async def _handing_over() -> float:
    started = time.perf_counter()
    for _ in range(_BATCHES_A_TURN):
        await trio.to_thread.run_sync(os.getpid)
    return time.perf_counter() - started

"""Logs that an earlier Pagr wrote. If one fails, mend the code: the logs never change."""

import json
import shutil
from pathlib import Path
from typing import get_args

import msgspec
import pytest

from actors.ledger.journal import Journal
from events.book import Book
from events.records import Head, open_record, seal_batch
from events.stored import BridgeStopping, Event, tag_of
from pagr.audit.chain import read_chain
from pagr.audit.describe import describe
from pagr.bridge.disk import LocalDisk
from pagr.cli.replay_views import as_json
from tests.unit.audit.reading import replayed
from tools.golden_log import write_log

GOLDEN = sorted(log.parent for log in (Path(__file__).parents[2] / "golden").glob("*/log"))
each_golden_log = pytest.mark.parametrize("folder", GOLDEN, ids=lambda folder: folder.name)


def expected_rows(folder):
    return [json.loads(line) for line in (folder / "replay.jsonl").read_bytes().splitlines()]


def events_in(folder):
    return [record.event for record in read_chain(folder, lambda: False)]


@each_golden_log
def test_it_verifies_and_replays_to_the_same_rows(folder):
    audit, stories = replayed(folder / "log")
    assert (audit.damage, audit.violations) == (None, [])
    for story, expected in zip(stories, expected_rows(folder), strict=True):
        row = json.loads(msgspec.json.encode(as_json(story)))
        assert {key: row[key] for key in expected} == expected


@each_golden_log
async def test_the_journal_opens_it_and_writes_on(folder, tmp_path):
    copy = shutil.copytree(folder / "log", tmp_path / "log")
    book, journal = Book(), Journal(LocalDisk(copy))

    assert await journal.recover(book, 0) is None
    await journal.append([BridgeStopping()], 0)

    pending = [row["approvalId"] for row in expected_rows(folder) if row["outcome"] == "pending"]
    assert [request.approval_id for request in book.pending()] == pending
    assert events_in(copy) == [*events_in(folder / "log"), BridgeStopping()]


def test_every_kind_of_event_is_in_a_golden_log_and_has_words():
    events = [event for folder in GOLDEN for event in events_in(folder / "log")]
    kinds = {kind.__struct_config__.tag for kind in get_args(Event)}
    missing = kinds - {tag_of(event) for event in events if describe(event)}
    assert not missing, "add them to tools/golden_log.py, and write another golden log with it"


def test_the_tool_still_writes_a_legal_log(tmp_path):
    write_log(tmp_path / "log")
    audit, stories = replayed(tmp_path / "log")
    assert (audit.damage, audit.violations) == (None, [])
    assert stories


def test_a_batch_is_sealed_into_plain_json_of_its_records():
    folder = Path(__file__).parents[2] / "golden/format-1/log"
    events = [BridgeStopping(), *events_in(folder)]
    data, head = seal_batch(events, Head(), 'a "time"')
    records = list(map(open_record, data.splitlines(True)))
    assert b"".join(msgspec.json.encode(record) + b"\n" for record in records) == data
    assert ([record.event for record in records], records[-1].head) == (events, head)

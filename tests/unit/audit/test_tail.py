import json

import pytest

from events.stored import BridgeStopping
from pagr.audit.prune import plan_prune, prune
from pagr.audit.tail import Tail
from tools.golden_log import LogWriter


def seqs(lines):
    return [json.loads(line)["seq"] for line in lines]


@pytest.mark.parametrize("count", [0, 1, 3, 4, 20, 47, 1000])
def test_the_last_lines_span_segments(golden, count):
    tail = Tail(golden)
    assert seqs(tail.last(count)) == list(range(max(48 - count, 1), 48))
    assert seqs(tail.new_lines()) == []


def test_it_follows_across_segments_and_prunes(log):
    tail = Tail(log.folder)
    assert seqs(tail.last(1)) == [2]
    log.write(BridgeStopping())
    log.roll()
    log.roll()
    assert seqs(tail.new_lines()) == [3, 4, 5]
    log.roll()
    prune(plan_prune(log.folder, None, 1), 0)
    assert seqs(tail.new_lines()) == [6]


def test_half_a_line_is_waited_for_and_never_repaired(log):
    data, tail = log.segment.read_bytes(), Tail(log.folder)
    log.segment.write_bytes(data[:-9])
    assert seqs(tail.last(9)) == [1]
    assert log.segment.read_bytes() == data[:-9]
    log.segment.write_bytes(data)
    assert seqs(tail.new_lines()) == [2]


def test_it_waits_for_a_log_and_finds_the_one_that_replaces_it(tmp_path):
    folder = tmp_path / "log"
    tail = Tail(folder)
    assert seqs(tail.last(5)) == []
    LogWriter(folder).roll()
    assert seqs(tail.new_lines()) == [1, 2]
    folder.rename(tmp_path / "aside")
    LogWriter(folder)
    assert seqs(tail.new_lines()) == [1]


def test_a_write_that_is_cut_off_repeats_nothing(log):
    kept, head, tail = log.segment.read_bytes(), log.head, Tail(log.folder)
    log.write(BridgeStopping(), BridgeStopping())
    assert seqs(tail.last(1)) == [4]
    log.segment.write_bytes(kept)
    log.head = head
    log.write(BridgeStopping())
    assert seqs(tail.new_lines()) == [3]

"""Reading only the recent end of a long log."""

import json
import random

import pytest

from events import book
from events.errors import PagrError
from events.moments import to_iso
from pagr.audit import skipping
from pagr.audit.chain import segments
from pagr.audit.prune import plan_prune, prune
from pagr.cli.replay import replay
from pagr.cli.review import history, stats
from tools.golden_log import START


@pytest.fixture(autouse=True)
def short_memory(monkeypatch):
    monkeypatch.setattr(skipping, "_WORTH_SKIPPING_BYTES", 1)
    monkeypatch.setattr(book, "RECENT_APPROVALS", 5)
    monkeypatch.setattr("signal.signal", lambda *_: None)
    monkeypatch.setattr("gc.set_threshold", lambda *_: None)


@pytest.fixture
def long_log(log):
    """A request each minute for two hours. Some stay open across segments."""
    chance, waiting = random.Random(1), []
    for minute in range(120):
        waiting.append(log.ask("pnpm add zod"))
        while waiting and (chance.random() < 0.6 or len(waiting) > 4):
            request = waiting.pop(0)
            log.answer(request, "allow")
            log.deliver(request)
        log.wait(60)
        if minute % 10 == 9:
            log.roll()
    return log


def at(minute):
    return to_iso(START.wall_ms + minute * 60_000)


@pytest.mark.parametrize("command", [replay, history, stats])
@pytest.mark.parametrize("minute", [11, 60, 61, 119, 500])
def test_it_shows_what_the_whole_log_would_and_says_what_it_skipped(
    long_log, capfd, command, minute
):
    def shown(whole_log):
        command(since=at(minute), log=long_log.folder, as_json=True, whole_log=whole_log)
        out, err = capfd.readouterr()
        return [json.loads(line) | {"checkedFrom": None} for line in out.splitlines()], err

    (part, said), (whole, said_of_whole) = shown(False), shown(True)
    assert part == whole and (part or minute == 500)
    assert "was not read or checked" in said and "not read" not in said_of_whole


def test_old_damage_is_not_vouched_for_and_new_damage_is_found(long_log, capfd):
    files = segments(long_log.folder)
    files[1].write_bytes(files[1].read_bytes().replace(b"zod", b"zed"))

    replay(since=at(105), log=long_log.folder)
    assert f"Chain intact?     yes from record {int(files[10].stem)} on" in capfd.readouterr().out
    with pytest.raises(PagrError, match=files[1].name):
        replay(since=at(105), log=long_log.folder, whole_log=True)
    files[11].unlink()
    with pytest.raises(PagrError, match="missing"):
        replay(since=at(105), log=long_log.folder)


def test_a_clock_that_stepped_back_hides_no_request(long_log):
    stepped = long_log.segment
    long_log.wait(3600)
    long_log.ask("pnpm add late")
    long_log.wait(-3600)
    long_log.roll()
    head = skipping.last_skippable(long_log.folder, long_log.now.wall_ms + 1000)
    assert head.seq + 1 == int(stepped.stem)


def test_nothing_is_skipped_in_a_short_log_or_on_an_unreadable_snapshot(long_log, monkeypatch):
    since_ms, folder = long_log.now.wall_ms + 1, long_log.folder
    assert skipping.last_skippable(folder, since_ms).hash != long_log.head.hash
    with monkeypatch.context() as patch:
        patch.setattr(skipping, "_WORTH_SKIPPING_BYTES", 8 << 20)
        assert skipping.last_skippable(folder, since_ms) is None
    long_log.segment.write_bytes(long_log.segment.read_bytes()[:-9])
    assert skipping.last_skippable(folder, since_ms) is None


def test_what_was_pruned_does_not_count_as_skipped(long_log):
    prune(plan_prune(long_log.folder, None, 1), 0)
    assert skipping.last_skippable(long_log.folder, long_log.now.wall_ms + 1) is None

import random
import tracemalloc

import pytest

from events import book
from pagr.audit import finished, replay
from pagr.audit.chain import read_chain
from pagr.audit.selection import Selection
from pagr.cli.log_source import LogSource
from pagr.cli.review_history import print_history
from pagr.cli.review_source import reviewing
from pagr.cli.review_stats import print_stats
from pagr.state.home import Home
from tests.unit.audit.reading import replayed
from tools.bench.large_log import write_large_log


@pytest.fixture
def small_bounds(monkeypatch):
    monkeypatch.setattr(book, "RECENT_APPROVALS", 5)
    monkeypatch.setattr(replay, "_CLOSED_KEPT", 20)
    monkeypatch.setattr(finished, "_STORIES_IN_MEMORY", 7)
    monkeypatch.setattr(finished, "_IDS_IN_MEMORY", 11)
    monkeypatch.setattr(finished, "_SIEVE_BYTES", 64)


@pytest.mark.parametrize("stuck", [False, True])
def test_memory_does_not_grow_with_the_log(tmp_path, small_bounds, stuck):
    def peak(events):
        folder = tmp_path / str(events)
        ids = write_large_log(folder, events, stuck)
        tracemalloc.start()
        try:
            stories = replay.Replay().stories(read_chain(folder, lambda: False))
            for story, expected in zip(stories, ids, strict=True):
                assert story.request.approval_id == expected
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(6000) < 1.5 * peak(1000)


@pytest.mark.parametrize("show", [print_history, print_stats])
def test_nor_does_it_for_the_day_in_review(tmp_path, small_bounds, capfd, show):
    def peak(events):
        log = LogSource(tmp_path / str(events), lambda: False)
        write_large_log(log.folder, events, False)
        tracemalloc.start()
        try:
            with reviewing(Home.locate(), log, Selection()) as source:
                show(source, True)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    peak(500)  # What is loaded or cached on first use does not count.
    assert peak(3000) < 1.5 * peak(600)
    assert '"allowed"' in capfd.readouterr().out


@pytest.mark.parametrize("seed", range(5))
def test_stories_keep_their_order_whatever_order_they_end_in(log, small_bounds, seed):
    chance, asked, waiting = random.Random(seed), [], []
    for _ in range(300):
        asked.append(log.ask("pnpm add zod"))
        waiting.append(asked[-1])
        while waiting and chance.random() < 0.5:
            request = waiting.pop(-1 if chance.random() < 0.9 else 0)
            log.answer(request, "allow")
            log.deliver(request)
        if chance.random() < 0.05:
            log.roll()

    audit, stories = replayed(log.folder)

    assert audit.violations == []
    assert [story.request for story in stories] == asked
    assert [story.request for story in stories if not story.delivered] == waiting


def test_an_id_is_known_again_however_long_ago_it_ended(log, small_bounds):
    asked = []
    for _ in range(100):
        asked.append(log.ask("pnpm add zod"))
        log.answer(asked[-1], "allow")
        log.deliver(asked[-1])
    log.write(*asked[:80:10], asked[79])

    audit, _ = replayed(log.folder)

    assert [one.fault for one in audit.violations] == ["it was requested twice"] * 9

import random
import tracemalloc

import pytest

from events import book
from pagr.audit import replay, shelf
from pagr.audit.chain import read_chain
from tests.unit.audit.reading import replayed
from tools.bench.large_log import write_large_log


@pytest.fixture
def small_bounds(monkeypatch):
    monkeypatch.setattr(book, "RECENT_APPROVALS", 5)
    monkeypatch.setattr(replay, "_CLOSED_KEPT", 20)
    monkeypatch.setattr(shelf, "_STORIES_IN_MEMORY", 7)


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

import time
import timeit
from functools import partial

import pytest

from actors.classifier.core import classify
from events.actions import Place, RunCommand
from pagr.system.filesystem import LocalFilesystem


@pytest.fixture
def root(scratch_home):
    folder = scratch_home / "app"
    (folder / "src").mkdir(parents=True)
    return folder


@pytest.fixture
def place(root, scratch_home):
    return Place(str(root), str(root), str(scratch_home), str(scratch_home / ".pagr"), "develop")


@pytest.fixture
def rate(place):
    """The verdict on an action, or on a command line. Nothing is ever run."""

    def rate(action, place=place):
        action = RunCommand(action) if isinstance(action, str) else action
        verdict = classify(action, place, LocalFilesystem())
        assert verdict.reasons[0].rule != "request.fault", verdict
        return verdict

    return rate


@pytest.fixture
def cost():
    """The best of three, at sizes that differ so that none is cached. timeit stops the collector,
    one pass of which can outlast the work in a process that holds the whole suite."""

    def cost(work, size):
        runs = (partial(work, size + more) for more in (0, 20, 40))
        return min(timeit.timeit(run, timer=time.thread_time, number=1) for run in runs)

    return cost

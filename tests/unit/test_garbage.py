"""With many bridges, the whole heap is collected only when it has grown, or once in a while."""

import gc
import weakref
from types import SimpleNamespace

import pytest
import trio

from actors.wakeup import Wakeup
from pagr.gateway import garbage


class Knot:
    def __init__(self):
        self.itself = self


def old_garbage():
    knot = Knot()
    gc.collect(1)
    return weakref.ref(knot)


@pytest.fixture
async def gateway(nursery, autojump_clock, monkeypatch):
    """It has many bridges, and a heap of `blocks`."""
    made = SimpleNamespace(online=range(garbage.MANY_BRIDGES), devices_changed=Wakeup())
    made.blocks, made.usual = 1000, gc.get_threshold()
    monkeypatch.setattr("sys.getallocatedblocks", lambda: made.blocks)
    nursery.start_soon(garbage.keep_pauses_short, made)
    await trio.sleep(1)
    return made


async def test_young_garbage_goes_at_once_and_old_when_the_heap_has_grown(autojump_clock, gateway):
    old, young = old_garbage(), weakref.ref(Knot())
    gateway.blocks = 1400
    await trio.sleep(60)
    assert young() is None and old() is not None
    gateway.blocks = 1600
    await trio.sleep(1)
    assert old() is None


async def test_growth_counts_from_the_smallest_heap(autojump_clock, gateway):
    old = old_garbage()
    for blocks in (500, 800):
        gateway.blocks = blocks
        await trio.sleep(1)
    assert old() is None


async def test_old_garbage_goes_in_the_end(autojump_clock, gateway, monkeypatch):
    monkeypatch.setattr(garbage, "FULL_SECONDS", 10)
    old = old_garbage()
    await trio.sleep(10)
    assert old() is None


async def test_python_decides_again_once_the_bridges_have_gone(autojump_clock, gateway):
    assert gc.get_threshold() != gateway.usual
    gateway.online = ()
    await trio.sleep(1)
    assert gc.get_threshold() == gateway.usual

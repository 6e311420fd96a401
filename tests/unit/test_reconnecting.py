"""What `pagr up` hears when it asks a running bridge to try its gateway again."""

import os
from contextlib import asynccontextmanager
from types import SimpleNamespace

import pytest
import trio

from actors.ports import Entropy
from actors.transport.uplink.connection import Uplink

DIAL_SECONDS = 5


@pytest.mark.parametrize("delay", [0.1, 2], ids=["in a pause", "in an attempt"])
async def test_the_cause_of_an_earlier_failure_is_not_given_again(nursery, autojump_clock, delay):
    causes = iter(("the old cause", "the new cause"))

    @asynccontextmanager
    async def dial(url):
        await trio.sleep(DIAL_SECONDS)
        raise OSError(next(causes))
        yield

    pairing = SimpleNamespace(device_id="laptop", gateway_url="ws://127.0.0.1")
    pairings = SimpleNamespace(load=lambda: pairing)
    uplink = Uplink(dial, pairings, None, None, None, None, Entropy(os.urandom))
    nursery.start_soon(uplink.run)
    await trio.sleep(DIAL_SECONDS + delay)
    assert uplink.problem == "the old cause"

    uplink.retry_now()

    assert uplink.problem is None
    await trio.sleep(DIAL_SECONDS + 0.01)
    assert uplink.problem == "the new cause"

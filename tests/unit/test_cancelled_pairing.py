"""A code pairs only while its `pagr connect` is still asking."""

import pytest
import trio

from events.errors import Refused
from pagr.gateway.bridges.pairing import confirm_pairing, start_pairing
from tests.unit.chat_bench import Bench


async def test_a_code_works_only_while_its_machine_waits(nursery, autojump_clock):
    bench = Bench(nursery)
    waiting, cancelled = (start_pairing(bench.context, name, name) for name in ("desk", "gone"))
    for poll in range(30):
        for request in [waiting, cancelled] if poll < 26 else [waiting]:
            bench.store.pairings.find(request.id, bench.ms)
        await trio.sleep(2)
    with pytest.raises(Refused, match="has stopped waiting"):
        confirm_pairing(bench.context, cancelled.code)
    confirm_pairing(bench.context, waiting.code)
    assert {device.name for device in bench.store.devices.all()} == {"laptop", "desk"}

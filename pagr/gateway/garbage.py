"""Collecting garbage in short pauses, while many bridges are connected.

Each link holds hundreds of objects, so a full collection of thousands stops everything for most of
a second. Python starts one when enough objects have grown old, though nearly all of them were
only waiting for a ping, and have been freed since. Here it takes a heap that has really grown.
"""

import gc
import sys

import trio

from pagr.gateway.context import Context

MANY_BRIDGES = 100  # With fewer, Python's own pauses are short, and an idle gateway needs no timer.
FULL_SECONDS = 3600  # At the latest, since a count of blocks misses large buffers.

_YOUNG_SECONDS = 0.25
_GROWTH = 1.5
_NEVER = 2**31 - 1


async def keep_pauses_short(context: Context) -> None:
    while True:
        await context.devices_changed.until(lambda: len(context.online) >= MANY_BRIDGES)
        usual = gc.get_threshold()
        gc.set_threshold(*usual[:2], _NEVER)
        try:
            await _collect(context)
        finally:
            gc.set_threshold(*usual)


async def _collect(context: Context) -> None:
    least, collected_at = sys.getallocatedblocks(), trio.current_time()
    while len(context.online) >= MANY_BRIDGES:
        await trio.sleep(_YOUNG_SECONDS)
        # Pings free as much as they make, so Python would let their objects pile up until a reply.
        gc.collect(1)
        blocks = sys.getallocatedblocks()
        least = min(least, blocks)
        if blocks > least * _GROWTH or trio.current_time() - collected_at >= FULL_SECONDS:
            gc.collect()
            least, collected_at = sys.getallocatedblocks(), trio.current_time()

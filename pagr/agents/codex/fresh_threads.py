"""Seeing the terminal's "clear context and implement", which answers a plan on a new thread.

The plan's own thread stays idle, so a later yes would have it carried out twice.
"""

import os
import re
from contextlib import suppress

import trio

from pagr.agents.codex.plans import Plans
from pagr.agents.codex.rpc import CallFailed
from pagr.agents.codex.turns import ThreadTurns

_FIRST_MESSAGE = re.compile(r"Read the approved plan at (/.+/approved-plan\.md) and implement it\.")
_PAUSES = (0.1, 0.2, 0.5, 1, 2, 5)  # A thread is announced before its first message is stored.


async def close_its_plan(thread_id: str, turns: ThreadTurns, plans: Plans) -> None:
    with suppress(CallFailed):
        for pause in _PAUSES:
            await trio.sleep(pause)
            thread = await turns.summary(thread_id)
            if thread.preview or thread.ephemeral:
                break
        if named := _FIRST_MESSAGE.fullmatch(thread.preview or ""):
            for plan in plans.waiting():
                if await trio.to_thread.run_sync(_holds, named[1], plan.text):
                    plans.overtaken(plan.thread_id, "fresh_thread")


def _holds(path: str, plan: str) -> bool:
    with suppress(OSError, ValueError):
        if os.path.isfile(path):
            with open(path, encoding="utf-8") as file:
                return plan.strip() in file.read(2 * len(plan) + 1000)
    return False

"""When a held hook gives up as clocks jump: the shipped hook, and the simulator's model of it."""

import time
from types import SimpleNamespace

import pytest
import trio

from actors.ports import Entropy
from pagr.hook import pagr_hook
from tools.sim.chance import Chance
from tools.sim.clocks import MachineClock, Time
from tools.sim.determinism import run_seeded
from tools.sim.hooks import Hook
from tools.sim.sockets import Socket
from tools.sim.stage import Life, Stage
from tools.sim.trace import Trace

HELD = b"held 45.000\n"
# The wall clock's error as the hook is held; then (seconds awake, what happens, by how much); and
# the true time at which the hook gives up, which is five seconds after the bridge's deadline.
STORIES = {
    "steady": (0, [], 50),
    "forward, and back between two looks": (0, [(0.2, "step", 40), (0.7, "step", 0)], 50),
    "far forward, and back later": (0, [(2, "step", 3600), (5, "step", 0)], 50),
    "back during the sync, then forward": (-3600, [(2, "step", 0)], 50),
    "back": (0, [(2, "step", -3600)], 50),
    "a short sleep": (0, [(2, "sleep", 20)], 50),
    "a long sleep": (0, [(2, "sleep", 4000)], 4002),
    "back, and a long sleep": (0, [(1, "step", -3600), (2, "sleep", 100)], 102),
}


def shipped(error, jumps, monkeypatch):
    """Its clocks and its socket are stand-ins. The bridge says `held`, and no more."""
    now, jumps = SimpleNamespace(awake=0, slept=0, error=error), list(jumps)

    def wait(fd, seconds):
        now.awake += seconds
        while jumps and jumps[0][0] <= now.awake:
            _, kind, amount = jumps.pop(0)
            if kind == "step":
                now.error = amount
            else:
                now.slept += amount
        return False

    counts_sleep = getattr(time, "CLOCK_BOOTTIME", time.CLOCK_MONOTONIC)
    clocks = SimpleNamespace(
        time=lambda: now.awake + now.slept + now.error,
        monotonic=lambda: now.awake,
        clock_gettime=lambda which: now.awake + now.slept * (which == counts_sleep),
    )
    idle = dict.fromkeys(("settimeout", "connect", "sendall", "close", "fileno"), lambda *_: None)
    bridge = SimpleNamespace(**idle, send=len, recv=lambda _: HELD)
    monkeypatch.setattr(pagr_hook, "time", clocks)
    monkeypatch.setattr(pagr_hook, "_wait", wait)
    monkeypatch.setattr(pagr_hook, "_socket", SimpleNamespace(AF_UNIX=0, socket=lambda _: bridge))
    printed = []
    pagr_hook.exchange("nowhere", "claude", b"{}", printed.append)
    assert b'"deny"' in printed[0]
    return now.awake + now.slept


def modelled(error, jumps, monkeypatch):
    def connect(on_output):
        socket = Socket(Life(1), on_output)
        socket.down.write(HELD)
        return socket

    async def main():
        true_time = Time()
        clock = MachineClock(true_time)
        clock.set_error(error)
        names = dict.fromkeys(("command", "session", "nonce", "dialog"), "") | {"project": "docs"}
        call = SimpleNamespace(**names, kind="approval", held_by=[], impostor=False, ending=None)
        async with trio.open_nursery() as nursery:
            stage = Stage(Chance(0), Entropy(bytes), true_time, Trace(), nursery)
            nursery.start_soon(Hook(stage, SimpleNamespace(connect=connect), clock, call).ask)
            for at, kind, amount in jumps:
                await trio.sleep_until(at)
                (clock.set_error if kind == "step" else true_time.sleep_machine)(amount)
        assert call.ending == "gave_up"
        return call.ended.seconds

    return run_seeded(0, main)


@pytest.mark.parametrize("hook", [shipped, modelled])
@pytest.mark.parametrize("story", STORIES)
def test_it_waits_for_the_true_time_that_it_was_told(hook, story, monkeypatch):
    error, jumps, expected = STORIES[story]
    assert expected <= hook(error, jumps, monkeypatch) <= expected + 1  # It looks once a second.

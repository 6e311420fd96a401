"""Requests through all five actors, 100 at a time, on the real disk and with no gateway."""

import os
import statistics
import time
from itertools import count

import structlog
import trio

from actors.transport.waiting.waiters import Waiters
from actors.wiring import run_actors
from events.actions import RunCommand
from events.messages import Ask, Asker
from events.policy import Policy
from pagr.bridge.daemon import real_world
from pagr.state.home import Home
from pagr.state.policy_file import PolicyFile
from pagr.state.project_file import ProjectFile
from tools.bench.measure import Bench, report

_AT_ONCE = 100
_EACH = 30
_TURNS = 5
# No two requests are the same, so that no cache could answer for the classifier.
_COMMANDS = (
    "git diff HEAD~{}",
    "cat src/module_{}.py",
    "pnpm test -- case{}",
    "rg -n needle{} src | head -20",
    "mkdir -p build/out{} && ls build",
)


def run(bench: Bench) -> None:
    home, root = Home(bench.scratch.state), str(bench.scratch.repository())
    home.create()
    ProjectFile(home).add(root)
    PolicyFile(home).save(Policy(smart_approvals_tier_a=True))
    os.utime(home.projects, (0, 0))  # One that was only just written is read for each request.
    structlog.configure(logger_factory=structlog.ReturnLoggerFactory())
    rates = trio.run(_rates, home, root)
    report("smart approvals, synced and delivered", f"{statistics.median(rates):,.0f} a second")


async def _rates(home: Home, root: str) -> list[float]:
    numbers, rates = count(), []

    async def agent(waiters: Waiters) -> None:
        for _ in range(_EACH):
            number = next(numbers)
            asker = Asker("script", "ses_" + "0" * 32, f"{number:032x}", "0" * 64, "none")
            command = RunCommand(_COMMANDS[number % len(_COMMANDS)].format(number))
            waiter = await waiters.ask(Ask(asker, command, root, root))
            while not waiter.over:
                await waiter.changed.wait()
            if not waiter.answer or waiter.answer.decision != "allow":
                raise RuntimeError(f"{command} was not allowed")
            waiters.answer_taken(waiter)

    async with trio.open_nursery() as nursery:
        transport = await nursery.start(run_actors, real_world(home))
        for _ in range(_TURNS):
            started = time.perf_counter()
            async with trio.open_nursery() as agents:
                for _ in range(_AT_ONCE):
                    agents.start_soon(agent, transport.waiters)
            rates.append(_AT_ONCE * _EACH / (time.perf_counter() - started))
        nursery.cancel_scope.cancel()
    return rates

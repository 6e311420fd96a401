"""Making one seed give one schedule, on trio itself or on its lean stand-in."""

import secrets
from collections.abc import Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager
from random import Random
from typing import Any, TypeVar

import trio
import trio._core._run as scheduler
import trio.testing

from tools.sim import lean_trio

T = TypeVar("T")


def run_seeded(
    seed: int,
    main: Callable[[], Awaitable[T]],
    after_step: Callable[[], None] = lambda: None,
    on_trio: bool = False,
) -> T:
    """`main` must use no thread and no real socket: the clock jumps whenever all tasks wait."""
    order, tokens, results = Random(seed), Random(f"tokens {seed}"), []

    async def keep_result() -> None:
        results.append(await main())

    class Steps(trio.abc.Instrument):
        def after_task_step(self, task: trio.lowlevel.Task) -> None:
            after_step()

    async def begin_on_trio() -> None:
        await trio.testing.wait_all_tasks_blocked()  # trio's own tasks must take no turn.
        order.seed(seed)
        trio.lowlevel.add_instrument(Steps())
        await keep_result()

    with replaced({secrets: {"token_hex": lambda size: tokens.randbytes(size).hex()}}):
        if on_trio:
            with replaced({scheduler: {"_ALLOW_DETERMINISTIC_SCHEDULING": True, "_r": order}}):
                trio.run(begin_on_trio, clock=trio.testing.MockClock(autojump_threshold=0))
        else:
            with replaced(lean_trio.STAND_INS):
                lean_trio.run(keep_result, order.shuffle, after_step)
    return results[0]


@contextmanager
def replaced(stand_ins: Mapping[object, Mapping[str, Any]]) -> Iterator[None]:
    """By module, names and what they mean meanwhile. `mock.patch` is too slow for each seed."""
    were = [(one, name, getattr(one, name)) for one in stand_ins for name in stand_ins[one]]
    try:
        for module, name, _ in were:
            setattr(module, name, stand_ins[module][name])
        yield
    finally:
        for module, name, value in were:
            setattr(module, name, value)

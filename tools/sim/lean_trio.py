"""trio's scheduler, cancel scopes and nurseries, without I/O, threads, signals or diagnostics.

Those cost a third of a run. trio's own events, locks, channels and timeouts work on top of this.
It takes the same steps in the same order as trio, and a test holds it to that.
"""

import math
import types
from collections.abc import Awaitable, Callable, Coroutine, Generator
from functools import partial
from heapq import heappop, heappush
from itertools import count
from operator import attrgetter
from typing import Any, NoReturn, Self

import trio
from trio.lowlevel import Abort

_Abort = Callable[[Callable[[], NoReturn]], Abort]
_Steps = Generator[None, Any, Any]
_MOST_ROUNDS_AT_ONCE = 50_000


class _Loop:
    def __init__(self) -> None:
        self.now = 0.0
        self.task: _Task
        self.ready: list[_Task] = []
        # An entry counts only while its time is its owner's `due`.
        self.timers: list[tuple[float, int, _Task | CancelScope]] = []
        self.numbers = count()

    def set_timer(self, owner: "_Task | CancelScope", due: float) -> None:
        owner.due = due
        if due != math.inf:
            heappush(self.timers, (due, next(self.numbers), owner))


_loop = _Loop()


class _Cancellation:
    """What a cancelled task is woken with, in the shape of an `outcome`."""

    @staticmethod
    def unwrap() -> NoReturn:
        raise trio.Cancelled._create(source="unknown")


class _Task:
    def __init__(self, coro: Coroutine[Any, Any, object], nursery: "Nursery") -> None:
        self.coro = coro
        self.nursery = nursery
        self.scope = nursery.cancel_scope
        self.number = next(_loop.numbers)
        self.outcome: Any = None
        self.abort: _Abort | None = None
        self.due = math.inf
        self.custom_sleep_data: object = None

    def hear_cancel(self) -> None:
        abort, self.abort = self.abort, None
        if abort and abort(_Cancellation.unwrap) is Abort.SUCCEEDED:
            reschedule(self, _Cancellation)

    def time_up(self) -> None:
        reschedule(self)


def reschedule(task: _Task, outcome: object = None) -> None:
    task.outcome, task.abort, task.due = outcome, None, math.inf
    _loop.ready.append(task)


def _give_up(_: object) -> Abort:
    return Abort.SUCCEEDED


@types.coroutine
def wait_task_rescheduled(abort: _Abort | None) -> _Steps:
    task = _loop.task
    task.abort = abort
    if task.scope.is_cancelled:
        task.hear_cancel()
    outcome = yield
    return None if outcome is None else outcome.unwrap()


@types.coroutine
def cancel_shielded_checkpoint() -> _Steps:
    reschedule(_loop.task)
    yield


@types.coroutine
def checkpoint() -> _Steps:
    task = _loop.task
    reschedule(task)
    yield
    if task.scope.is_cancelled:
        yield from wait_task_rescheduled(_give_up)


async def checkpoint_if_cancelled() -> None:
    if _loop.task.scope.is_cancelled:
        await checkpoint()


async def sleep_until(deadline: float) -> None:
    task = _loop.task
    _loop.set_timer(task, deadline)
    await wait_task_rescheduled(_give_up)
    if task.scope.is_cancelled:
        _Cancellation.unwrap()


def sleep(seconds: float) -> Awaitable[None]:
    if seconds < 0:
        raise ValueError("`seconds` must be non-negative")
    return sleep_until(_loop.now + seconds) if seconds else checkpoint()


class CancelScope:
    __slots__ = (
        "_called",
        "_deadline",
        "_parent",
        "_seconds",
        "_shield",
        "cancelled_caught",
        "due",
        "inside",
        "is_cancelled",
    )

    def __init__(
        self,
        *,
        deadline: float = math.inf,
        relative_deadline: float = math.inf,
        shield: bool = False,
    ) -> None:
        self.cancelled_caught = False
        self.is_cancelled = False  # Itself, or from outside.
        self.inside: set[_Task | CancelScope] = set()
        self.due = math.inf
        self._deadline = deadline
        self._seconds = relative_deadline
        self._shield = shield
        self._called = False
        self._parent: CancelScope | None = None

    def __enter__(self) -> Self:
        task = _loop.task
        parent = self._parent = task.scope
        parent.inside.remove(task)
        parent.inside.add(self)
        self.inside.add(task)
        task.scope = self
        if self._seconds != math.inf:
            self._deadline = _loop.now + self._seconds
        self._called = self._called or _loop.now >= self._deadline
        self.is_cancelled = self._called or (parent.is_cancelled and not self._shield)
        if not self._called:
            _loop.set_timer(self, self._deadline)
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        task, parent = _loop.task, self._parent
        if parent is None or task.scope is not self:
            raise RuntimeError("cancel scopes were left in the wrong order")
        parent.inside.remove(self)
        parent.inside.add(task)
        self.inside.clear()
        task.scope, self._parent, self.due = parent, None, math.inf
        if error is None or not self.is_cancelled or (parent.is_cancelled and not self._shield):
            return False
        if isinstance(error, BaseExceptionGroup):
            caught, others = error.split(trio.Cancelled)
            self.cancelled_caught = caught is not None
            if others:
                raise others
            return True
        self.cancelled_caught = isinstance(error, trio.Cancelled)
        return self.cancelled_caught

    @property
    def deadline(self) -> float:
        return self._deadline

    @deadline.setter
    def deadline(self, deadline: float) -> None:
        self._deadline = deadline
        if self._parent and not self._called:
            _loop.set_timer(self, deadline)

    def cancel(self) -> None:
        self._called, self.due = True, math.inf
        self._spread()

    time_up = cancel

    def hear_cancel(self) -> None:
        if not self._shield:
            self._spread()

    def hand_over(self, other: "CancelScope", staying: _Task) -> None:
        for one in self.inside - {staying}:
            self.inside.remove(one)
            other.inside.add(one)
            if isinstance(one, _Task):
                one.scope = other
            else:
                one._parent = other
            if other.is_cancelled:
                one.hear_cancel()

    def _spread(self) -> None:
        if not self.is_cancelled:
            self.is_cancelled = True
            for one in self.inside:
                one.hear_cancel()


class Nursery:
    def __init__(self) -> None:
        self.cancel_scope = CancelScope()
        self.errors: list[BaseException] = []
        self.busy = 1  # Its own block, its tasks, and those that are starting.
        self._owner: _Task | None = None

    async def __aenter__(self) -> Self:
        self._owner = _loop.task
        self.cancel_scope.__enter__()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        self.one_ended(error)
        await wait_task_rescheduled(None)
        group = BaseExceptionGroup("in a nursery", self.errors) if self.errors else None
        self.errors, self._owner = [], None
        try:
            if self.cancel_scope.__exit__(None, group, None) or group is None:
                return True
            raise group
        finally:
            del group  # Its traceback holds this frame, and cycles wait for the collector.

    def start_soon(self, work: Callable[..., Coroutine[Any, Any, object]], *args: object) -> None:
        if not self.busy:
            raise RuntimeError("Nursery is closed to new arrivals")
        self.busy += 1
        task = _Task(work(*args), self)
        self.cancel_scope.inside.add(task)
        _loop.ready.append(task)

    async def start(self, work: Callable[..., Coroutine[Any, Any, object]], *args: object) -> Any:
        values, starter = [], _loop.task

        def started(value: object = None) -> None:
            values.append(value)
            if not first.cancel_scope.is_cancelled:
                first.cancel_scope.hand_over(self.cancel_scope, starter)
                task.nursery = self
                self.busy += 1
                first.one_ended(None)

        self.busy += 1
        try:
            async with Nursery() as first:
                status = types.SimpleNamespace(started=started)
                first.start_soon(partial(work, task_status=status), *args)
                task = _loop.ready[-1]
        except BaseExceptionGroup as group:
            raise group.exceptions[0] from group.exceptions[0].__cause__
        finally:
            self.one_ended(None)
        if not values:
            raise RuntimeError("child exited without calling task_status.started()")
        return values[0]

    def one_ended(self, error: BaseException | None) -> None:
        if error is not None:
            self.errors.append(error)
            self.cancel_scope.cancel()
        self.busy -= 1
        if not self.busy and self._owner:
            reschedule(self._owner)


def run(
    main: Callable[[], Coroutine[Any, Any, object]],
    shuffle: Callable[[list[Any]], None],
    after_step: Callable[[], None],
) -> None:
    """The clock jumps whenever all tasks wait. A task that never lets it fails the run."""
    global _loop
    loop = _loop = _Loop()
    root, timers, by_age = Nursery(), loop.timers, attrgetter("number")
    root.start_soon(main)
    rounds = 0
    while root.busy > 1:
        while timers and (timers[0][0] <= loop.now or timers[0][0] != timers[0][2].due):
            due, _, owner = heappop(timers)
            if due == owner.due:
                owner.time_up()
        if not loop.ready:
            loop.now += timers[0][0] - loop.now  # Rounded as trio's mock clock rounds it.
            rounds = 0
            continue
        rounds += 1
        if rounds == _MOST_ROUNDS_AT_ONCE:
            root.errors.append(RuntimeError(f"a task spins at {loop.now:.3f} s, and never waits"))
            root.cancel_scope.cancel()
        batch, loop.ready = loop.ready, []
        if len(batch) > 1:
            batch.sort(key=by_age)
            shuffle(batch)
        for task in reversed(batch):
            loop.task = task
            try:
                task.coro.send(task.outcome)
            except BaseException as error:
                task.scope.inside.remove(task)
                task.nursery.one_ended(None if isinstance(error, StopIteration) else error)
            after_step()
    if root.errors:
        raise root.errors[0]


_LOW_LEVEL = {
    "current_task": lambda: _loop.task,
    "reschedule": reschedule,
    "wait_task_rescheduled": wait_task_rescheduled,
    "checkpoint": checkpoint,
    "checkpoint_if_cancelled": checkpoint_if_cancelled,
    "cancel_shielded_checkpoint": cancel_shielded_checkpoint,
}
# By module, the names that must be replaced while `run` runs.
STAND_INS: dict[object, dict[str, Any]] = {
    trio: {
        "CancelScope": CancelScope,
        "open_nursery": Nursery,
        "current_time": lambda: _loop.now,
        "sleep": sleep,
        "sleep_until": sleep_until,
    },
    trio.lowlevel: _LOW_LEVEL,
    trio._core: _LOW_LEVEL,
}

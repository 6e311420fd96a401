"""What the bridge and gateway processes have in common: one instance, its files, and signals."""

import os
import resource
import signal
import threading
from collections.abc import Awaitable, Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path

import structlog
import trio

from events.errors import PagrError
from pagr.services.locks import Hold, hold_for_life
from pagr.state.home import Home
from pagr.state.stderr_file import stderr_path, trim
from pagr.system.diagnostics import write_diagnostics
from pagr.system.faults import explain
from pagr.system.folders import is_at, make_private_folder

_TRIM_SECONDS = 5
_LOOK_SECONDS = 1
_OPEN_FILES = 8192  # Each waiting agent holds a connection, and macOS starts with 256.

Look = Callable[[], PagrError | None]

log = structlog.get_logger()


def run_service(
    home: Home,
    name: str,
    serve: Callable[[trio.Event], Awaitable[None]],
    quiet: bool,
    watching: Callable[[Home], AbstractContextManager[Look]] | None = None,
) -> None:
    """`serve` is given an event that is set when the process is asked to stop.

    `watching` yields a look at the files that this service cannot go on without.
    """
    os.umask(0o077)
    home.create()
    hold = hold_for_life(home, name)
    make_private_folder(home.diagnostics)
    write_diagnostics(home.diagnostics / f"{name}.log", also_to_stderr=not quiet)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    try:
        with (watching or _watching_home)(home) as look:
            trio.run(_until_stopped, serve, hold, look, stderr_path(home, name))
    except Exception as raised:
        if error := explain(raised, home.database):
            log.error("stopped by a fault", cause=error.message)
            raise error from raised
        log.exception("stopped by a fault")
        raise


@contextmanager
def _watching_home(home: Home) -> Iterator[Look]:
    root = os.open(home.root, os.O_RDONLY)  # Kept open, so that a new folder cannot pass for it.
    gone = PagrError(f"{home.root} was deleted, moved or replaced.", "Run `pagr up`.")
    yield lambda: None if is_at(root, home.root) else gone


async def _until_stopped(
    serve: Callable[[trio.Event], Awaitable[None]], hold: Hold, look: Look, stderr: Path
) -> None:
    stop, served = trio.Event(), threading.Event()
    loss: PagrError | None = None
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:

        async def watch_signals() -> None:
            async for _ in signals:
                stop.set()

        def keep_looking() -> None:
            """In a thread, since a look can sync a file and a renewal can wait for a lock."""
            nonlocal loss
            while not served.is_set() and not (loss := look()):
                hold.renew()
                served.wait(_LOOK_SECONDS)

        async def watch_files() -> None:
            await trio.to_thread.run_sync(keep_looking)
            stop.set()

        async def bound_stderr() -> None:
            while True:
                await trio.sleep(_TRIM_SECONDS)
                trim(stderr)

        async with trio.open_nursery() as nursery:
            for task in (bound_stderr, watch_signals, watch_files):
                nursery.start_soon(task)
            try:
                await serve(stop)
            finally:
                served.set()
            nursery.cancel_scope.cancel()
    if loss:
        raise loss

"""What the bridge and gateway processes have in common: one instance, diagnostics and signals."""

import os
import resource
import signal
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import structlog
import trio

from pagr.diagnostics import write_diagnostics
from pagr.faults import explain
from pagr.home import Home, make_private_folder
from pagr.locks import hold_for_life
from pagr.stderr_file import stderr_path, trim

_TRIM_SECONDS = 5
_OPEN_FILES = 8192  # Each waiting agent holds a connection, and macOS starts with 256.

log = structlog.get_logger()


def run_service(
    home: Home, name: str, serve: Callable[[trio.Event], Awaitable[None]], quiet: bool
) -> None:
    """`serve` is given an event that is set when the process is asked to stop."""
    os.umask(0o077)
    home.create()
    hold_for_life(home, name)
    make_private_folder(home.diagnostics)
    write_diagnostics(home.diagnostics / f"{name}.log", also_to_stderr=not quiet)
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    with suppress(ValueError, OSError):
        wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
        resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, wanted), hard))
    try:
        trio.run(_until_signalled, serve, stderr_path(home, name))
    except Exception as raised:
        if error := explain(raised, home.database):
            log.error("stopped by a fault", cause=error.message)
            raise error from raised
        log.exception("stopped by a fault")
        raise


async def _until_signalled(serve: Callable[[trio.Event], Awaitable[None]], stderr: Path) -> None:
    stop = trio.Event()
    with trio.open_signal_receiver(signal.SIGTERM, signal.SIGINT, signal.SIGHUP) as signals:

        async def watch() -> None:
            async for _ in signals:
                stop.set()

        async def bound_stderr() -> None:
            while True:
                await trio.sleep(_TRIM_SECONDS)
                trim(stderr)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(bound_stderr)
            nursery.start_soon(watch)
            await serve(stop)
            nursery.cancel_scope.cancel()

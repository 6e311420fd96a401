"""A service's socket, bound again whenever its file is deleted."""

from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path

import trio

from pagr.system.sockets import Connection, serve_socket

_LOOK_SECONDS = 1


async def keep_serving(
    path: Path,
    handle: Callable[[Connection], Awaitable[None]],
    task_status: trio.TaskStatus[None],
) -> None:
    """An earlier listener is left running, since agents may be waiting on its connections."""
    async with trio.open_nursery() as nursery:
        await nursery.start(serve_socket, path, handle)
        task_status.started()
        while True:
            await trio.sleep(_LOOK_SECONDS)
            with suppress(OSError):
                if _is_missing(path):
                    await nursery.start(serve_socket, path, handle)


def _is_missing(path: Path) -> bool:
    """The folder comes back with the service's lock, unless the whole home is gone."""
    return path.parent.is_dir() and not path.exists()

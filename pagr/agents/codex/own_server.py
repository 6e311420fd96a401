"""A short-lived `codex app-server` of our own, which speaks JSON lines on its standard streams."""

import os
import signal
import subprocess
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import trio

from pagr.agents.codex.rpc import Client
from pagr.agents.lines import Disconnected, LineReader

_EXIT_SECONDS = 3


class _LineWire(LineReader):
    def __init__(self, stream: trio.abc.Stream) -> None:
        super().__init__(stream)
        self._stdin = stream

    async def send(self, message: bytes) -> None:
        try:
            await self._stdin.send_all(message + b"\n")
        except trio.BrokenResourceError:
            raise Disconnected("it exited") from None


@asynccontextmanager
async def start(program: str, env: dict[str, str]) -> AsyncIterator[Client]:
    """A client that is listening, and has yet to `initialize`. Raises `Disconnected`."""
    try:
        server = await trio.lowlevel.open_process(
            [program, "app-server"],
            cwd="/",
            env=env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            start_new_session=True,  # npm's `codex` is a wrapper, and its child must go with it.
        )
    except OSError as error:
        raise Disconnected(error.strerror or "it cannot be started") from None
    assert server.stdio
    try:
        async with trio.open_nursery() as nursery:
            client = Client(_LineWire(server.stdio))
            nursery.start_soon(client.listen)
            yield client
            nursery.cancel_scope.cancel()
    except ExceptionGroup as group:
        raise group.exceptions[0] from None
    finally:
        with trio.move_on_after(_EXIT_SECONDS, shield=True):
            await server.stdio.aclose()  # It exits when its input ends.
            await server.wait()
        if server.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(server.pid, signal.SIGKILL)
            with trio.CancelScope(shield=True):
                await server.wait()

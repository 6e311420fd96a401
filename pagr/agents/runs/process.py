"""An agent's process under its keeper, and the JSON lines on its standard streams."""

import os
import signal
import subprocess
import sys
from collections.abc import AsyncIterator, Mapping
from contextlib import asynccontextmanager, suppress

import trio

from pagr.agents.lines import MAX_LINE_BYTES, LineReader, LineTooLong
from pagr.runs import keeper

Variables = Mapping[str, str | None]  # None keeps one from being inherited.

_STDERR_BYTES = 16 << 10
_LAST_WORDS = 400
_EXIT_SECONDS = 1.5  # To save its conversation.
_KEEPER_SECONDS = 3


class RunFailed(Exception):
    """Its message is for the person."""


def search_path() -> str:
    """A relative entry would be looked up in the repository."""
    return os.pathsep.join(filter(os.path.isabs, os.get_exec_path())) or os.defpath


class AgentProcess:
    def __init__(self, process: trio.Process) -> None:
        if not (process.stdin and process.stdout and process.stderr):
            raise ValueError("the process needs three pipes")
        self.farewell: bytes | None = None  # Sent before its input closes, to interrupt its work.
        self._process = process
        self._stdin, self._stdout, self._stderr = process.stdin, process.stdout, process.stderr
        self._sending = trio.Lock()
        self._lines = LineReader(process.stdout)
        self._complaint = b""
        self._stderr_ended = trio.Event()

    async def send(self, message: bytes) -> None:
        async with self._sending:
            # If it has gone, `receive` says so, after what it wrote on its way out.
            with suppress(trio.BrokenResourceError):
                await self._stdin.send_all(message + b"\n")

    async def receive(self) -> bytes:
        try:
            return await self._lines.receive()
        except LineTooLong:
            raise RunFailed(
                f"The agent sent a message of over {MAX_LINE_BYTES >> 20} MiB."
            ) from None

    async def read_stderr(self) -> None:
        async for data in self._stderr:
            self._complaint += data
            if len(self._complaint) > _STDERR_BYTES:  # Half of a secret might not be recognised.
                self._complaint = self._complaint[-_STDERR_BYTES // 2 :].partition(b"\n")[2]
        self._stderr_ended.set()

    async def why_it_ended(self, title: str) -> str:
        with trio.move_on_after(_KEEPER_SECONDS):
            await self._process.wait()
            await self._stderr_ended.wait()
        code = self._process.returncode
        if code == keeper.WRONG_FOLDER and not self._complaint:
            return "The project's folder changed while the agent was being started."
        if code == keeper.CANNOT_START:
            return f"{title} could not be started."
        how = "" if code is None else f", with exit code {code}"
        lines = self._complaint.decode(errors="replace").strip().split("\n")[-3:]
        said = "".join(f"\n{line}" for line in lines if 0 < len(line) <= _LAST_WORDS)
        return f"{title} ended unexpectedly{how}.{said}"

    async def take_leave(self) -> None:
        with trio.move_on_after(_EXIT_SECONDS, shield=True):
            if self.farewell:
                await self.send(b"\n" + self.farewell)  # A cancelled send can leave half a line.
            await self._stdin.aclose()
            async for _ in self._stdout:
                pass

    async def bury(self) -> None:
        """Once the lifeline is closed."""
        with trio.CancelScope(shield=True):
            with trio.move_on_after(_KEEPER_SECONDS):
                await self._process.wait()
            if self._process.returncode is None or self._process.returncode < 0:
                with suppress(OSError):  # The keeper is stuck, or was itself killed.
                    os.killpg(self._process.pid, signal.SIGKILL)
                await self._process.wait()
            for stream in (self._stdin, self._stdout, self._stderr):
                await stream.aclose()


@asynccontextmanager
async def start_agent(
    command: list[str], root: str, variables: Variables
) -> AsyncIterator[AgentProcess]:
    """However the block is left, the agent and all that it started have ended by then."""
    env = {**os.environ, **variables, "PATH": search_path(), "PWD": root}
    theirs, lifeline = os.pipe()
    try:
        with trio.CancelScope(shield=True):
            process = await trio.lowlevel.open_process(
                [sys.executable, "-I", "-S", keeper.__file__, str(theirs), root, *command],
                cwd=root,
                env={name: value for name, value in env.items() if value is not None},
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[theirs],
                start_new_session=True,
            )
    except OSError as error:
        os.close(lifeline)
        raise RunFailed(f"The agent could not be started: {error.strerror}.") from None
    finally:
        os.close(theirs)
    agent = AgentProcess(process)
    try:
        async with trio.open_nursery() as nursery:
            nursery.start_soon(agent.read_stderr)
            yield agent
            nursery.cancel_scope.cancel()
    finally:
        try:
            await agent.take_leave()
        finally:
            os.close(lifeline)
            await agent.bury()

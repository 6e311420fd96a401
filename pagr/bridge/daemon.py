"""The bridge process."""

import os
import sys
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager
from dataclasses import replace
from typing import cast

import structlog
import trio
from msgspec import structs

from actors.ports import Disk, Entropy
from actors.transport.actor import Transport
from actors.transport.port import AgentPort
from actors.wiring import World, run_actors
from events.messages import Rated
from pagr import __version__
from pagr.agents import known
from pagr.agents.local_runs import LocalAgents
from pagr.agents.spec import AdapterContext
from pagr.bridge.awake import Awake
from pagr.bridge.backlog import Backlog
from pagr.bridge.disk import LocalDisk
from pagr.bridge.methods import bridge_methods
from pagr.bridge.router import Router
from pagr.bridge.websocket import dial
from pagr.services.calls import BridgeStatus
from pagr.services.control_server import Method
from pagr.state.diff_switch import DiffSwitch
from pagr.state.home import Home, user_home
from pagr.state.identity import Identity
from pagr.state.policy_file import PolicyFile
from pagr.state.project_file import ProjectFile
from pagr.state.rule_file import RuleFile
from pagr.state.run_switch import Switch
from pagr.system.clock import SystemClock
from pagr.system.filesystem import LocalFilesystem
from pagr.system.standing_socket import keep_serving

# While a thread rates a huge command, each system call of the actors waits this long to resume.
_THREAD_SWITCH_SECONDS = 0.0002
_STORE_THREADS = 8
_REMOVAL_SECONDS = 2  # Requests queue behind a removal, so it soon gives up on the file's lock.

log = structlog.get_logger()


def real_world(home: Home) -> World:
    """It waits for a lock and for the disk, so keep it off a loop that is serving."""
    identity = Identity(home)

    async def offload(work: Callable[[], Rated]) -> Rated:
        return await trio.to_thread.run_sync(work, abandon_on_cancel=True)

    # Threads of their own, so that however many wait for a lock, the log can still be synced.
    store_threads = trio.CapacityLimiter(_STORE_THREADS)

    async def in_thread(work: Callable[[], object]) -> object:
        return await trio.to_thread.run_sync(work, abandon_on_cancel=True, limiter=store_threads)

    return World(
        clock=SystemClock(),
        entropy=Entropy(os.urandom),
        disk=LocalDisk(home.event_log),
        filesystem=LocalFilesystem(),
        projects=ProjectFile(home, _REMOVAL_SECONDS),
        policies=PolicyFile(home),
        pairings=identity,
        dial=dial,
        offload=offload,
        home=user_home(),
        pagr_home=str(home.root),
        version=__version__,
        platform=sys.platform,
        agents=LocalAgents(Switch(home), identity.input_key(), home),
        in_thread=in_thread,
        rules=RuleFile(home, _REMOVAL_SECONDS),
        diffs_are_on=DiffSwitch(home).is_on,
    )


async def serve_bridge(home: Home, stop: trio.Event) -> None:
    async with running_bridge(home):
        await stop.wait()


@asynccontextmanager
async def running_bridge(home: Home, closing: bool = False) -> AsyncIterator[Transport]:
    """Leaving it denies what is waiting."""
    input_key = await trio.to_thread.run_sync(Identity(home).input_key)
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    world = await trio.to_thread.run_sync(real_world, home)
    backlog, was_stopped = Backlog(world.dial), home.stopped.exists()
    world = replace(world, dial=backlog.dial, closing=closing, was_stopped=was_stopped)
    async with trio.open_nursery() as nursery:
        transport = await nursery.start(run_actors, world)
        await trio.Path(home.stopped).unlink(missing_ok=True)
        context = AdapterContext(AgentPort(transport), input_key, home.root, nursery)
        adapters = {spec.name: spec.adapter(context) for spec in known.specs() if spec.adapter}
        methods = bridge_methods(transport, ProjectFile(home), PolicyFile(home), RuleFile(home))
        awake = Awake(transport.work, home.keep_awake_off)
        if not closing:
            nursery.start_soon(awake.run)
        methods |= _own_methods(methods["status"], world.disk, backlog, awake)
        router = Router(adapters, methods)
        await nursery.start(keep_serving, home.socket("bridge"), router.serve)
        await transport.refresh_projects()  # A change during start-up found nobody to tell.
        log.info("bridge ready", version=__version__)
        yield transport
        await transport.stop()
        nursery.cancel_scope.cancel()


def _own_methods(
    actors_status: Method, disk: Disk, backlog: Backlog, awake: Awake
) -> dict[str, Method]:
    """What the process knows and its actors do not."""

    async def status(params: Mapping[str, str]) -> object:
        told = cast(BridgeStatus, await actors_status(params))
        return structs.replace(
            told,
            log_is_lost=isinstance(disk, LocalDisk) and disk.is_lost(),
            awake_for=awake.held_for,
            awake_problem=awake.problem,
        )

    async def catch_up(_: Mapping[str, str]) -> None:
        await backlog.cleared()

    return {"status": status, "catch_up": catch_up}

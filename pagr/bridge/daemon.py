"""The bridge process."""

import os
import sys
from collections.abc import Callable

import structlog
import trio

from actors.ports import Entropy
from actors.wiring import World, run_actors
from events.messages import Rated
from pagr import __version__
from pagr.agents.claude.adapter import ClaudeAdapter
from pagr.agents.codex.adapter import CodexAdapter
from pagr.agents.codex.homes import NamedHomes
from pagr.agents.script import ScriptAdapter
from pagr.bridge.disk import LocalDisk
from pagr.bridge.door import Door
from pagr.bridge.methods import bridge_methods
from pagr.bridge.websocket import dial
from pagr.clock import SystemClock
from pagr.filesystem import LocalFilesystem
from pagr.home import Home, user_home
from pagr.identity import Identity
from pagr.policy_file import PolicyFile
from pagr.project_file import ProjectFile
from pagr.runs.local import LocalAgents
from pagr.runs.switch import Switch
from pagr.sockets import serve_socket

# While a thread rates a huge command, each system call of the actors waits this long to resume.
_THREAD_SWITCH_SECONDS = 0.0002

log = structlog.get_logger()


def real_world(home: Home) -> World:
    identity = Identity(home)

    async def offload(work: Callable[[], Rated]) -> Rated:
        return await trio.to_thread.run_sync(work, abandon_on_cancel=True)

    return World(
        clock=SystemClock(),
        entropy=Entropy(os.urandom),
        disk=LocalDisk(home.event_log),
        filesystem=LocalFilesystem(),
        projects=ProjectFile(home),
        policies=PolicyFile(home),
        pairings=identity,
        dial=dial,
        offload=offload,
        home=user_home(),
        pagr_home=str(home.root),
        version=__version__,
        platform=sys.platform,
        agents=LocalAgents(Switch(home), identity.input_key()),
    )


async def serve_bridge(home: Home, stop: trio.Event) -> None:
    input_key = Identity(home).input_key()
    sys.setswitchinterval(_THREAD_SWITCH_SECONDS)
    async with trio.open_nursery() as nursery:
        transport = await nursery.start(run_actors, real_world(home))
        codex_homes = NamedHomes(home.root / "codex-homes.json")
        adapters = {
            "claude": ClaudeAdapter(transport, input_key).serve,
            "codex": CodexAdapter(transport, input_key, codex_homes, nursery).serve,
            "script": ScriptAdapter(transport.desk, input_key).serve,
        }
        door = Door(adapters, bridge_methods(transport, ProjectFile(home), PolicyFile(home)))
        await nursery.start(serve_socket, home.socket("bridge"), door.serve)
        await transport.refresh_projects()  # A change during start-up found nobody to tell.
        log.info("bridge ready", version=__version__)
        await stop.wait()
        await transport.stop()
        nursery.cancel_scope.cancel()

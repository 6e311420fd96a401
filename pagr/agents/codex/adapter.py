"""Which way each of Codex's requests comes in: over its server's socket, or through the hook."""

import os
from functools import partial
from pathlib import Path

import trio

from actors.transport.actor import Transport
from pagr.agents import inputs
from pagr.agents.codex import control_socket
from pagr.agents.codex.homes import MAX_HOMES, NamedHomes
from pagr.agents.codex.hook_input import HookInput
from pagr.agents.codex.hooks import Hooks
from pagr.agents.codex.server import Server
from pagr.agents.codex.waits import Waits
from pagr.agents.hook_call import HookCall


class CodexAdapter:
    def __init__(
        self, transport: Transport, input_key: bytes, homes: NamedHomes, nursery: trio.Nursery
    ) -> None:
        """Its connections live in `nursery`."""
        self._hooks = Hooks(transport.desk, transport.book, input_key)
        self._waits = Waits(transport.desk, transport.book, input_key, nursery)
        self._transport = transport
        self._homes = homes
        self._nursery = nursery
        self._servers: dict[str, tuple[Server, trio.CancelScope]] = {}
        self._own_home = os.path.realpath(control_socket.default_home())
        for home in dict.fromkeys([self._own_home, *homes.load()]):
            self._watch(home)

    async def serve(self, hook: HookCall) -> None:
        event = inputs.decode(hook.payload, HookInput)
        if self._transport.crew.owns("codex", event.session_id):
            await hook.finish()  # A started run asks over its own streams.
        elif event.hook_event_name != "PermissionRequest" or not event.tool_name:
            if event.hook_event_name == "Stop" and event.agent_id is None:
                await self._transport.bulletins.terminal_result(
                    "codex",
                    inputs.session_id("codex", event.session_id),
                    hook.env.get("PWD", ""),
                    event.last_assistant_message,
                    event.turn_id,
                )
            await self._hooks.observe(hook, event)
        elif not hook.returning and await self._comes_by_socket(hook, event):
            await hook.finish()  # Then the dialog opens, and the phone is asked beside it.
        else:
            await self._hooks.ask(hook, event)

    async def _comes_by_socket(self, hook: HookCall, event: HookInput) -> bool:
        named = hook.env.get("CODEX_HOME") or os.path.join(hook.env.get("HOME", ""), ".codex")
        home = os.path.realpath(named) if os.path.isabs(named) else self._own_home
        if home not in self._servers:
            if not os.path.lexists(control_socket.socket_path(Path(home))):
                return False
            self._make_room()
            self._watch(home)
            self._homes.save([known for known in self._servers if known != self._own_home])
        return await self._servers[home][0].runs(event.thread_id)

    def _make_room(self) -> None:
        named = [home for home in self._servers if home != self._own_home]
        if len(named) >= MAX_HOMES:
            least_needed = min(named, key=lambda home: self._servers[home][0].is_attached)
            self._servers.pop(least_needed)[1].cancel()

    def _watch(self, home: str) -> None:
        server = Server(
            partial(control_socket.connect, Path(home)), self._waits, self._transport.bulletins
        )
        scope = trio.CancelScope()
        self._servers[home] = server, scope

        async def run() -> None:
            with scope:
                await server.run()

        self._nursery.start_soon(run)

"""Which way each of Codex's requests comes in: over its server's socket, or through the hook."""

import os
from functools import partial
from pathlib import Path

import trio

from actors.transport.port import AgentPort
from pagr.agents import inputs
from pagr.agents.codex import control_socket
from pagr.agents.codex.at_work import ActiveThreads, note_turn
from pagr.agents.codex.homes import MAX_HOMES, NamedHomes
from pagr.agents.codex.hook_input import CodexInput
from pagr.agents.codex.hooks import Hooks
from pagr.agents.codex.server import Server
from pagr.agents.codex.waits import Waits
from pagr.agents.hook_call import HookCall


class CodexAdapter:
    def __init__(
        self, transport: AgentPort, input_key: bytes, homes: NamedHomes, nursery: trio.Nursery
    ) -> None:
        """Its connections live in `nursery`."""
        port = self._port = AgentPort.of(transport)
        self._hooks = Hooks(port.waiters, port.history, input_key)
        self._waits = Waits(port.waiters, port.history, input_key, nursery, port.session_ended)
        self._saving = trio.Lock()
        self._homes = homes
        self._nursery = nursery
        self._servers: dict[str, tuple[Server, trio.CancelScope]] = {}
        self._own_home = os.path.realpath(control_socket.default_home())
        for home in dict.fromkeys([self._own_home, *homes.load()]):
            self._watch(home)

    async def serve(self, hook: HookCall) -> None:
        event = inputs.decode(hook.payload, CodexInput)
        if self._port.is_started_run("codex", event.session_id):
            await hook.finish()  # A started run asks over its own streams.
            return
        note_turn(self._port.terminal_turns, event)
        if event.hook_event_name != "PermissionRequest" or not event.tool_name:
            if event.hook_event_name == "Stop" and event.agent_id is None:
                await self._report_end(hook, event)
            await self._hooks.observe(hook, event)
        elif hook.gave_up:
            return  # The prompt is the terminal's, as with Pagr down.
        elif not hook.returning and await self._comes_by_socket(hook, event):
            await hook.finish()  # Then the dialog opens, and the phone is asked beside it.
        else:
            await self._hooks.ask(hook, event)

    async def _report_end(self, hook: HookCall, event: CodexInput) -> None:
        """The socket goes first: only it shows a plan, and only it can carry the turn on."""
        server = await self._server_of(hook)
        if not (server and await server.will_report(event.thread_id)):
            await self._port.closing_messages.terminal_result(
                "codex",
                inputs.session_id("codex", event.session_id),
                hook.env.get("PWD", ""),
                event.last_assistant_message,
                event.turn_id,
            )

    async def _comes_by_socket(self, hook: HookCall, event: CodexInput) -> bool:
        server = await self._server_of(hook)
        return server is not None and await server.runs(event.thread_id)

    async def _server_of(self, hook: HookCall) -> Server | None:
        named = hook.env.get("CODEX_HOME") or os.path.join(hook.env.get("HOME", ""), ".codex")
        home = os.path.realpath(named) if os.path.isabs(named) else self._own_home
        is_new = home not in self._servers
        if is_new:
            if not os.path.lexists(control_socket.socket_path(Path(home))):
                return None
            self._make_room()
            self._watch(home)
        server = self._servers[home][0]
        if is_new:
            async with self._saving:  # Or an older list could be written last.
                await trio.to_thread.run_sync(self._homes.save, self._named_homes())
        return server

    def _named_homes(self) -> list[str]:
        return [home for home in self._servers if home != self._own_home]

    def _make_room(self) -> None:
        named = self._named_homes()
        if len(named) >= MAX_HOMES:
            least_needed = min(named, key=lambda home: self._servers[home][0].is_attached)
            self._servers.pop(least_needed)[1].cancel()

    def _watch(self, home: str) -> None:
        server = Server(
            partial(control_socket.connect, Path(home)),
            self._waits,
            self._port.closing_messages,
            ActiveThreads(self._port.terminal_turns),
        )
        scope = trio.CancelScope()
        self._servers[home] = server, scope

        async def run() -> None:
            with scope:
                await server.run()

        self._nursery.start_soon(run)

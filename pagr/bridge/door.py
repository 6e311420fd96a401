"""The bridge's socket. Agents can ask through it and the CLI can look, but nothing can answer."""

from collections.abc import Awaitable, Callable, Mapping

import msgspec

from pagr.agents.hook_call import HookCall
from pagr.agents.inputs import UnreadableInput, decode
from pagr.bridge.probe import PROBE_START, Probe
from pagr.sockets import BadClient, Connection, Method, answer_call

Adapter = Callable[[HookCall], Awaitable[None]]


class Door:
    def __init__(self, adapters: Mapping[str, Adapter], methods: Mapping[str, Method]) -> None:
        self._adapters = adapters
        self._methods = methods

    async def serve(self, connection: Connection) -> None:
        line = await connection.line()
        if line.startswith(b"{"):
            await answer_call(line, connection, self._methods)
            return
        hook = await HookCall.read(line, connection)
        if hook.agent not in self._adapters:
            raise BadClient("the hook names an unknown agent")
        serve = self._echo if hook.payload.startswith(PROBE_START) else self._adapters[hook.agent]
        try:
            await serve(hook)
        except UnreadableInput as cause:
            raise BadClient(f"the hook's input cannot be read ({cause})") from None

    async def _echo(self, hook: HookCall) -> None:
        probe = decode(hook.payload, Probe)
        echo = await self._methods["probe"]({"token": probe.pagr_probe, "folder": probe.folder})
        await hook.finish(msgspec.json.encode(echo))

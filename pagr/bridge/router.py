"""The bridge's socket. Agents can ask through it and the CLI can look, but nothing can answer."""

from collections.abc import Mapping

import msgspec

from pagr.agents import known
from pagr.agents.hook_call import Arrivals, HookCall
from pagr.agents.inputs import UnreadableInput, decode
from pagr.agents.spec import Adapter
from pagr.bridge.probe import PROBE_START, HookProbe
from pagr.services.control_server import Method, answer_call
from pagr.system.sockets import BadClient, Connection


async def read_hook(
    line: bytes, connection: Connection, arrivals: Arrivals | None = None
) -> HookCall:
    """A call that will be answered in its own agent's spelling."""
    hook = await HookCall.read(line, connection, arrivals)
    if (spec := known.find(hook.agent)) and spec.spell_answer:
        hook.spell_answer = spec.spell_answer
    return hook


def _is_borrowed(hook: HookCall) -> bool:
    others = (spec for spec in known.specs() if spec.name != hook.agent)
    return any(spec.is_own_input(hook.payload) for spec in others)


class Router:
    def __init__(self, adapters: Mapping[str, Adapter], methods: Mapping[str, Method]) -> None:
        self._adapters = adapters
        self._methods = methods
        self._arrivals = Arrivals()

    async def serve(self, connection: Connection) -> None:
        line = await connection.line()
        if line.startswith(b"{"):
            await answer_call(line, connection, self._methods)
            return
        hook = await read_hook(line, connection, self._arrivals)
        if hook.agent not in self._adapters:
            raise BadClient("the hook names an unknown agent")
        if _is_borrowed(hook):
            await hook.finish()  # The agent that ran it says the same through its own hook.
            return
        serve = self._echo if hook.payload.startswith(PROBE_START) else self._adapters[hook.agent]
        try:
            await serve(hook)
        except UnreadableInput as cause:
            raise BadClient(f"the hook's input cannot be read ({cause})") from None

    async def _echo(self, hook: HookCall) -> None:
        probe = decode(hook.payload, HookProbe)
        echo = await self._methods["probe"]({"token": probe.pagr_probe, "folder": probe.folder})
        await hook.finish(msgspec.json.encode(echo))

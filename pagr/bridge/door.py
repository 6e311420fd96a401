"""The bridge's socket. Agents can ask through it and the CLI can look, but nothing can answer."""

from collections.abc import Awaitable, Callable, Mapping

from pagr.agents.hook_call import HookCall
from pagr.agents.inputs import UnreadableInput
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
        try:
            await self._adapters[hook.agent](hook)
        except UnreadableInput as cause:
            raise BadClient(f"the hook's input cannot be read ({cause})") from None

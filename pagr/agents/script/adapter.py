"""Any other agent or script, asking through `pagr ask`."""

from actors.transport.port import WaitingPort
from events.actions import RunCommand
from events.base import Value
from events.messages import Ask, Asker
from pagr.agents import inputs
from pagr.agents.hook_call import HookCall


class ScriptInput(Value, frozen=True):
    command: str
    project_dir: str
    cwd: str


class ScriptAdapter:
    def __init__(self, waiters: WaitingPort, input_key: bytes) -> None:
        self._waiters = waiters
        self._input_key = input_key

    async def serve(self, hook: HookCall) -> None:
        if hook.gave_up:
            return
        asked = inputs.decode(hook.payload, ScriptInput)
        asker = Asker(
            provider="script",
            session_id=inputs.session_id("script", hook.nonce),
            request_id=hook.nonce,
            input_hash=inputs.input_hash(self._input_key, asked),
            dialog="none",
            has_session=False,
        )
        ask = Ask(asker, RunCommand(asked.command), asked.project_dir, asked.cwd)
        waiter = await self._waiters.ask(ask, hook.returning)
        await hook.relay(
            self._waiters,
            waiter,
            on_drop=lambda: self._waiters.seen_in_terminal(waiter, "unknown", "hook_dropped"),
        )

"""What each of Claude Code's hook events means to the bridge."""

from collections import deque

from actors.transport.actor import Transport
from events.actions import AccessFiles
from events.messages import Ask, Asker
from events.stored import Dialog, TerminalAnswer
from pagr.agents import inputs
from pagr.agents.claude.calls import Call, Calls
from pagr.agents.claude.payloads import QUESTIONS, HookInput, ToolCall, action_for
from pagr.agents.hook_call import HookCall

_UNCLAIMED_ENDINGS = 1000


class ClaudeAdapter:
    def __init__(self, transport: Transport, input_key: bytes) -> None:
        self._desk = transport.desk
        self._input_key = input_key
        self._calls = Calls()
        # After a restart, word of a call's end can arrive before its hook is back.
        self._unclaimed: deque[tuple[Call, TerminalAnswer, str]] = deque(maxlen=_UNCLAIMED_ENDINGS)

    async def serve(self, hook: HookCall) -> None:
        event = inputs.decode(hook.payload, HookInput)
        asks = event.hook_event_name == "PermissionRequest"
        if asks and event.tool_name and event.tool_name not in QUESTIONS:
            await self._ask(hook, event)
        else:
            self._observe(event)
            await hook.finish()

    async def _ask(self, hook: HookCall, event: HookInput) -> None:
        action = action_for(event)
        input_hash = self._call(event, event).input_hash
        writes = isinstance(action, AccessFiles) and action.files[0].op != "read"
        asker = Asker(
            provider="claude",
            session_id=inputs.session_id("claude", event.session_id),
            request_id=hook.nonce,
            input_hash=input_hash,
            dialog=_dialog(hook, event),
            # In plan mode an allow makes the write happen, against the person's wish.
            smart_allowed=not (writes and event.permission_mode == "plan"),
        )
        ask = Ask(asker, action, hook.env.get("CLAUDE_PROJECT_DIR", ""), event.cwd)
        event.tool_input = {}
        waiter = await self._desk.ask(ask, hook.returning)
        call = self._calls.asking(event.session_id, event.agent_id, input_hash)
        call.waiter = waiter
        if hook.returning:
            self._catch_up(call)

        def on_drop() -> None:
            self._desk.seen_in_terminal(waiter, "unknown", "hook_dropped")
            self._calls.forget(call)

        await hook.relay(self._desk, waiter, on_drop)

    def _observe(self, event: HookInput) -> None:
        name, session = event.hook_event_name, event.session_id
        match name:
            case "PreToolUse":
                self._calls.begin(self._call(event, event))
            case "PostToolUse" | "PostToolUseFailure":
                self._end(self._call(event, event), "allow", name)
            case "PostToolBatch":
                # A call that ran has already ended, so what is left was refused.
                for listed in event.tool_calls:
                    self._end(self._call(event, listed), "deny", name)
            case "Stop" | "SubagentStop":
                for call in self._calls.end_turn(session, event.agent_id):
                    self._settle(call, "unknown", name)
            case "SessionEnd":
                for call in self._calls.end_session(session):
                    self._settle(call, "unknown", name)

    def _end(self, ended: Call, answer: TerminalAnswer, sign: str) -> None:
        if call := self._calls.end(ended):
            self._settle(call, answer, sign)
        else:
            self._unclaimed.append((ended, answer, sign))

    def _catch_up(self, call: Call) -> None:
        for ended, answer, sign in self._unclaimed:
            if ended.is_like(call):
                self._calls.forget(call)
                self._settle(call, answer, sign)
                return

    def _settle(self, call: Call, answer: TerminalAnswer, sign: str) -> None:
        if call.waiter is None:
            return
        told = call.waiter.told
        if told is None or answer not in (told.decision, "unknown"):
            self._desk.seen_in_terminal(call.waiter, answer, sign)

    def _call(self, event: HookInput, tool: ToolCall) -> Call:
        input_hash = inputs.input_hash(self._input_key, tool.tool_name, tool.tool_input)
        return Call(event.session_id, event.agent_id, input_hash, tool.tool_use_id)


def _dialog(hook: HookCall, event: HookInput) -> Dialog:
    if hook.env.get("CLAUDE_CODE_ENTRYPOINT") != "cli":
        return "none"
    return "held" if event.agent_id else "open"

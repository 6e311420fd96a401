"""What each of Claude Code's hook events means to the bridge."""

import os
from collections import deque
from typing import NamedTuple

import msgspec
import trio

from actors.transport.actor import Transport
from events.actions import AccessFiles
from events.base import Receipt
from events.messages import Ask, Asker
from events.stored import Dialog, TerminalAnswer
from pagr.agents import inputs
from pagr.agents.claude.calls import Call, Calls
from pagr.agents.claude.payloads import QUESTIONS, HookInput, ToolCall, action_for, receipt_for
from pagr.agents.claude.race import Race
from pagr.agents.claude.session_files import Transcript, last_written
from pagr.agents.hook_call import HookCall

_UNCLAIMED_ENDINGS = 1000


class _Ending(NamedTuple):
    answer: TerminalAnswer
    sign: str
    receipt: Receipt | None = None


class ClaudeAdapter:
    def __init__(self, transport: Transport, input_key: bytes) -> None:
        self._transport = transport
        self._desk = transport.desk
        self._input_key = input_key
        self._calls = Calls()
        # After a restart, word of a call's end can arrive before its hook is back.
        self._unclaimed: deque[tuple[Call, _Ending]] = deque(maxlen=_UNCLAIMED_ENDINGS)

    async def serve(self, hook: HookCall) -> None:
        event = inputs.decode(hook.payload, HookInput)
        if self._transport.crew.owns("claude", event.session_id):
            await hook.finish()  # A started run asks over its own streams.
            return
        if event.hook_event_name == "Stop":
            await self._transport.bulletins.terminal_result(
                "claude",
                inputs.session_id("claude", event.session_id),
                hook.env.get("CLAUDE_PROJECT_DIR", ""),
                event.last_assistant_message,
            )
        is_action = event.tool_name and event.tool_name not in QUESTIONS
        if is_action and event.hook_event_name == "PermissionRequest":
            await self._ask(hook, event)
            return
        self._observe(hook, event)
        guarded = event.permission_mode == "auto" and self._transport.book.policy.guard_auto_mode
        if is_action and guarded and event.hook_event_name == "PreToolUse":
            await hook.finish(await self._guard(hook, event))
        else:
            await hook.finish()

    async def _guard(self, hook: HookCall, event: HookInput) -> bytes:
        """Auto mode asks little, so Tier C is made to ask. It then arrives as any request does."""
        verdict = await self._transport.screening.rate(self._as_ask(hook, event))
        if verdict is None or verdict.tier != "C":
            return b""
        output = {
            "hookEventName": "PreToolUse",
            "permissionDecision": "ask",
            "permissionDecisionReason": f"Pagr rates this Tier C: it {verdict.reasons[0].phrase}.",
        }
        return msgspec.json.encode({"hookSpecificOutput": output})

    async def _ask(self, hook: HookCall, event: HookInput) -> None:
        ask = self._as_ask(hook, event)
        event.tool_input = {}
        waiter = await self._desk.ask(ask, hook.returning)
        call = self._calls.asking(event.session_id, event.agent_id, ask.asker.input_hash)
        transcript, status_path = _transcript(hook, event, call), _status_path(hook, event)
        race = call.race = Race(self._desk, waiter, transcript, status_path, call.status_written)
        if hook.returning:
            self._catch_up(call)

        def on_drop() -> None:
            race.hook_dropped()
            self._calls.forget(call)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(race.watch, hook.returning)
            await hook.relay(self._desk, waiter, on_drop, race.hook_answered)
            race.hook_ended()

    def _as_ask(self, hook: HookCall, event: HookInput) -> Ask:
        action = action_for(event)
        writes = isinstance(action, AccessFiles) and action.files[0].op != "read"
        asker = Asker(
            provider="claude",
            session_id=inputs.session_id("claude", event.session_id),
            request_id=hook.nonce,
            input_hash=self._call(event, event).input_hash,
            dialog=_dialog(hook, event),
            # In plan mode an allow makes the write happen, against the person's wish.
            smart_allowed=not (writes and event.permission_mode == "plan"),
        )
        return Ask(asker, action, hook.env.get("CLAUDE_PROJECT_DIR", ""), event.cwd)

    def _observe(self, hook: HookCall, event: HookInput) -> None:
        name, session = event.hook_event_name, event.session_id
        match name:
            case "PreToolUse":
                # A dialog can open and close before its own hook has reached the bridge.
                call = self._calls.begin(self._call(event, event))
                call.status_written = last_written(_status_path(hook, event))
            case "PostToolUse" | "PostToolUseFailure":
                self._end(self._call(event, event), _Ending("allow", name, receipt_for(event)))
            case "PostToolBatch":
                # A call that ran has already ended, so what is left was refused.
                for listed in event.tool_calls:
                    self._end(self._call(event, listed), _Ending("deny", name))
            case "Stop" | "SubagentStop":
                for call in self._calls.end_turn(session, event.agent_id):
                    _settle(call, _Ending("unknown", name))
            case "SessionEnd":
                for call in self._calls.end_session(session):
                    _settle(call, _Ending("unknown", name))

    def _end(self, ended: Call, ending: _Ending) -> None:
        if call := self._calls.end(ended):
            _settle(call, ending)
            return
        self._unclaimed.append((ended, ending))
        if ending.receipt:
            session_id = inputs.session_id("claude", ended.session)
            self._desk.ran_before_restart(session_id, ended.input_hash, ending.receipt)

    def _catch_up(self, call: Call) -> None:
        for ended, ending in self._unclaimed:
            if ended.is_like(call):
                self._calls.forget(call)
                _settle(call, ending)
                return

    def _call(self, event: HookInput, tool: ToolCall) -> Call:
        input_hash = inputs.input_hash(self._input_key, tool.tool_name, tool.tool_input)
        return Call(event.session_id, event.agent_id, input_hash, tool.tool_use_id)


def _settle(call: Call, ending: _Ending) -> None:
    if call.race:
        call.race.saw(*ending)
        call.race.call_ended()


def _dialog(hook: HookCall, event: HookInput) -> Dialog:
    if hook.env.get("CLAUDE_CODE_ENTRYPOINT") != "cli":
        return "none"
    return "held" if event.agent_id else "open"


def _transcript(hook: HookCall, event: HookInput, call: Call) -> Transcript | None:
    path = event.transcript_path
    if not (path and call.tool_use_id) or _dialog(hook, event) == "none":
        return None
    if event.agent_id:
        path = f"{path.removesuffix('.jsonl')}/subagents/agent-{event.agent_id}.jsonl"
    return Transcript(path, call.tool_use_id)


def _status_path(hook: HookCall, event: HookInput) -> str | None:
    pid = hook.env.get("CLAUDE_PID", "")
    if not pid.isdecimal() or _dialog(hook, event) != "open":
        return None
    folder = hook.env.get("CLAUDE_CONFIG_DIR") or os.path.join(hook.env.get("HOME", ""), ".claude")
    return os.path.join(folder, "sessions", f"{pid}.json")

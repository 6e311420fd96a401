"""What each of Claude Code's hook events means to the bridge."""

import trio

from actors.transport.port import NO_DETAILS, AgentPort, Details
from events.actions import AccessFiles, Action
from events.inquiries import Inquiry
from events.messages import Ask, Asker
from pagr.agents import inputs
from pagr.agents.claude.at_work import note_turn
from pagr.agents.claude.calls import Calls, TrackedCall
from pagr.agents.claude.edits import described
from pagr.agents.claude.ended_turns import EndedTurns
from pagr.agents.claude.endings import Endings
from pagr.agents.claude.front_ends import FrontEnd
from pagr.agents.claude.guard import guard_for
from pagr.agents.claude.inquiries import Asked, lasting_input
from pagr.agents.claude.payloads import QUESTIONS, ClaudeInput, ToolCall, action_for, receipt_for
from pagr.agents.claude.race import Race
from pagr.agents.claude.session_files import Transcript, last_written
from pagr.agents.hook_call import HookCall, decision_output


class ClaudeAdapter:
    def __init__(self, transport: AgentPort, input_key: bytes) -> None:
        self._port = AgentPort.of(transport)
        self._waiters = self._port.waiters
        self._input_key = input_key
        self._calls = Calls()
        self._ended_turns = EndedTurns()
        self._endings = Endings(self._calls, self._waiters)

    async def serve(self, hook: HookCall) -> None:
        event = inputs.decode(hook.payload, ClaudeInput)
        if self._port.is_started_run("claude", event.session_id):
            await hook.finish()  # A started run asks over its own streams.
            return
        self._ended_turns.observe(event)
        note_turn(self._port.terminal_turns, hook.env, event)
        if event.hook_event_name == "Stop":
            await self._port.closing_messages.terminal_result(
                "claude",
                inputs.session_id("claude", event.session_id),
                hook.env.get("CLAUDE_PROJECT_DIR", ""),
                event.last_assistant_message,
                resumable=self._ended_turns.note(hook.env, event),
            )
        is_action = event.tool_name and event.tool_name not in QUESTIONS
        if event.tool_name and event.hook_event_name == "PermissionRequest":
            if hook.gave_up:  # The prompt is the terminal's, as with Pagr down.
                return
            if is_action:
                await self._ask(hook, event, *described(event))
            else:
                await self._inquire(hook, event)
            return
        overtaken = self._observe(hook, event)
        if event.hook_event_name == "SessionEnd":
            await self._port.session_ended(inputs.session_id("claude", event.session_id))
        guard = guard_for(event.permission_mode, self._port.policy)
        if is_action and guard and event.hook_event_name == "PreToolUse":
            screened = await self._port.screen(self._as_ask(hook, event, action_for(event)))
            await hook.finish(guard.output(screened))
        else:
            await hook.finish()
        await self._endings.conclude(overtaken, event.hook_event_name)

    async def _inquire(self, hook: HookCall, event: ClaudeInput) -> None:
        asked = Asked.of(event)
        # Waiting would keep a held dialog back, even for words that may not leave the machine.
        if asked is None or FrontEnd(hook.env, event).dialog() == "held":
            await hook.finish()
            return
        hook.spell_answer = lambda answer: decision_output(asked.decision(answer))
        await self._ask(hook, event, asked.inquiry, NO_DETAILS)

    async def _ask(
        self, hook: HookCall, event: ClaudeInput, action: Action | Inquiry, details: Details
    ) -> None:
        ask = self._as_ask(hook, event, action)
        is_inquiry = event.tool_name in QUESTIONS
        known_by = self._call(event, event).input_hash if is_inquiry else ask.asker.input_hash
        event.tool_input = {}
        waiter = await self._waiters.ask(ask, hook.returning, details)
        call = self._calls.asking(event.session_id, event.agent_id, known_by)
        front_end = FrontEnd(hook.env, event)
        path, tool_use_id = front_end.transcript_path(), call.tool_use_id
        race = call.race = Race(
            self._waiters,
            waiter,
            Transcript(path, tool_use_id) if path and tool_use_id else None,
            front_end.status_path(),
            call.status_written,
            front_end.could_answer_first(),
            is_inquiry,
        )
        if hook.returning:
            self._endings.catch_up(call)

        def on_drop() -> None:
            race.hook_dropped()
            self._calls.forget(call)

        async with trio.open_nursery() as nursery:
            nursery.start_soon(race.watch, hook.returning)
            await hook.relay(self._waiters, waiter, on_drop, race.hook_answered)
            race.hook_ended()
        await race.follow()

    def _as_ask(self, hook: HookCall, event: ClaudeInput, action: Action | Inquiry) -> Ask:
        writes = isinstance(action, AccessFiles) and action.files[0].op != "read"
        asker = Asker(
            provider="claude",
            session_id=inputs.session_id("claude", event.session_id),
            request_id=hook.nonce,
            input_hash=inputs.input_hash(self._input_key, event.tool_name, event.tool_input),
            dialog=FrontEnd(hook.env, event).dialog(),
            # In plan mode an allow makes the write happen, against the person's wish.
            smart_allowed=not (writes and event.permission_mode == "plan"),
        )
        return Ask(asker, action, hook.env.get("CLAUDE_PROJECT_DIR", ""), event.cwd)

    def _observe(self, hook: HookCall, event: ClaudeInput) -> list[TrackedCall]:
        """Returns the calls that asked, and that it shows to be over without saying how."""
        name, session = event.hook_event_name, event.session_id
        match name:
            case "PreToolUse":
                # A dialog can open and close before its own hook has reached the bridge.
                call = self._calls.begin(self._call(event, event))
                call.status_written = last_written(FrontEnd(hook.env, event).status_path())
            case "PostToolUse" | "PostToolUseFailure":
                self._endings.ran(self._call(event, event), name, receipt_for(event))
            case "PostToolBatch":
                listed = [self._call(event, call) for call in event.tool_calls]
                return self._endings.batch_ended(listed, name)
            case "Stop" | "SubagentStop":
                return self._endings.overtake(self._calls.end_turn(session, event.agent_id))
            case "SessionEnd":
                return self._endings.overtake(self._calls.end_session(session))
        return []

    def _call(self, event: ClaudeInput, tool: ToolCall) -> TrackedCall:
        given = lasting_input(tool) if tool.tool_name in QUESTIONS else tool.tool_input
        input_hash = inputs.input_hash(self._input_key, tool.tool_name, given)
        return TrackedCall(event.session_id, event.agent_id, input_hash, tool.tool_use_id)

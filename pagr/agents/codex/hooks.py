"""Runs that the shared app-server cannot see. Codex shows no dialog while their hook waits."""

from collections import deque
from typing import NamedTuple

import msgspec
import trio

from actors.transport.port import RequestHistory, Waiter, WaitingPort
from events.base import Receipt
from events.messages import Ask, Asker
from pagr.agents import inputs
from pagr.agents.codex import rollout
from pagr.agents.codex.hook_input import CodexInput, action_for, details_of
from pagr.agents.hook_call import HookCall

MAX_CALLS = 2000

_ROLLOUT_PAUSES = (0, 0.1, 0.5)  # Codex writes the file in the background.


class _Call(NamedTuple):
    """One that was asked about, and may yet run."""

    thread_id: str
    tool: str
    waiter: Waiter


class _ToolResult(msgspec.Struct, rename="camel"):
    is_error: bool | None = None


class Hooks:
    def __init__(self, waiters: WaitingPort, book: RequestHistory, input_key: bytes) -> None:
        self._waiters = waiters
        self._history = RequestHistory.of(book)
        self._input_key = input_key
        self._calls: deque[_Call] = deque(maxlen=MAX_CALLS)

    async def ask(self, hook: HookCall, event: CodexInput) -> None:
        headless = await trio.to_thread.run_sync(rollout.is_headless, event.transcript_path)
        asker = Asker(
            provider="codex",
            session_id=inputs.session_id("codex", event.session_id),
            request_id=hook.nonce,
            input_hash=self._input_hash(event),
            dialog="none" if headless else "held",
            # After `cd src && apply_patch`, the paths here are not those of the files that change.
            smart_allowed=event.tool_name != "apply_patch",
        )
        # Codex starts a hook in the thread's own folder. The input's `cwd` is the model's choice.
        folder = hook.env.get("PWD", "")
        waiter = await self._waiters.ask(
            Ask(asker, action_for(event), folder, event.cwd), hook.returning, details_of(event)
        )
        event.tool_input, event.tool_response = None, msgspec.Raw()
        call = _Call(event.thread_id, event.tool_name, waiter)
        self._calls.append(call)

        def on_drop() -> None:
            self._waiters.seen_in_terminal(waiter, "unknown", "hook_dropped")
            self._forget(call)

        await hook.relay(self._waiters, waiter, on_drop)
        if waiter.request is None or (waiter.told and waiter.told.decision == "deny"):
            self._forget(call)

    async def observe(self, hook: HookCall, event: CodexInput) -> None:
        """The hook is let go before any file is read."""
        call = self._take_call(event) if event.hook_event_name == "PostToolUse" else None
        if event.hook_event_name in ("Stop", "Interrupt"):
            self._end_turn(event)
        await hook.finish()
        if call:
            if call.waiter.told is None:  # It was handed back to the terminal.
                self._waiters.seen_in_terminal(call.waiter, "allow", "PostToolUse")
            self._waiters.ran(call.waiter, await _receipt(event))
        elif event.hook_event_name == "PostToolUse":
            asked = inputs.session_id("codex", event.session_id), self._input_hash(event)
            if self._history.is_owed_receipt(*asked):
                self._waiters.ran_before_restart(*asked, await _receipt(event))

    def _take_call(self, event: CodexInput) -> _Call | None:
        calls = [call for call in self._calls if call.thread_id == event.thread_id]
        input_hash = self._input_hash(event) if calls else None
        for call in calls:
            if call.waiter.over and call.waiter.asker.input_hash == input_hash:
                self._forget(call)
                return call
        return None

    def _end_turn(self, event: CodexInput) -> None:
        """An Interrupt is not taken for a no: it also follows a yes to a long command."""
        for call in [call for call in self._calls if call.thread_id == event.thread_id]:
            self._forget(call)
            told = call.waiter.told
            if not call.waiter.over:
                self._waiters.seen_in_terminal(call.waiter, "unknown", event.hook_event_name)
            elif call.tool == "Bash" and told and told.decision == "allow":
                stopped = event.hook_event_name == "Interrupt"
                self._waiters.ran(call.waiter, Receipt("interrupted" if stopped else "started"))

    def _forget(self, call: _Call) -> None:
        if call in self._calls:
            self._calls.remove(call)

    def _input_hash(self, event: CodexInput) -> str:
        return inputs.input_hash(self._input_key, event.thread_id, *event.call())


async def _receipt(event: CodexInput) -> Receipt:
    if event.tool_name != "Bash":
        try:
            failed = inputs.decode(bytes(event.tool_response), _ToolResult).is_error
        except inputs.UnreadableInput:
            failed = False  # Only an MCP tool's failure comes this far.
        return Receipt("failed" if failed else "succeeded")
    # The hook is told a command's output, and not its exit code.
    if (path := event.transcript_path) and (call_id := event.tool_use_id):
        for pause in _ROLLOUT_PAUSES:
            await trio.sleep(pause)
            if receipt := await trio.to_thread.run_sync(rollout.receipt, path, call_id):
                return receipt
    return Receipt("started")

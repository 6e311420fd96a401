"""Claude Code runs the hooks after a tool call in the background, so they come in any order."""

from itertools import permutations
from unittest.mock import AsyncMock, Mock

import msgspec
import pytest
import trio

from actors.transport.port import AgentPort, Waiter
from events.base import Receipt
from pagr.agents.claude.adapter import ClaudeAdapter

CALL = {"tool_name": "Bash", "tool_input": {"command": "pnpm add zod"}, "tool_use_id": "t1"}


class Session:
    """One call waits for its answer. `waiters` records what the ledger would be told."""

    def __init__(self, nursery):
        self.waiters = Mock(ask=self._ask)
        port = AsyncMock(AgentPort, waiters=self.waiters, is_started_run=lambda *_: False)
        port.closing_messages, port.terminal_turns = AsyncMock(), Mock()
        port.screen.return_value = None
        self._adapter, self._nursery = ClaudeAdapter(port, b"key"), nursery

    async def _ask(self, ask, returning, details):
        self.waiter = Waiter(ask.asker)
        return self.waiter

    async def hear(self, *names, returning=False):
        for name in names:
            event = {"hook_event_name": name, "session_id": "s", "tool_calls": [CALL], **CALL}
            hook = AsyncMock(payload=msgspec.json.encode(event), env={}, nonce="n")
            hook.gave_up, hook.returning = False, returning
            self._nursery.start_soon(self._adapter.serve, hook)
            await trio.sleep(0.1)

    async def answers(self):
        await trio.sleep(10)
        return [call.args[1] for call in self.waiters.seen_in_terminal.call_args_list]


@pytest.fixture
async def session(nursery):
    return Session(nursery)


@pytest.mark.parametrize("order", [*permutations(["PostToolUse", "PostToolBatch", "Stop"])])
async def test_a_call_that_ran_is_never_recorded_as_refused(session, order, autojump_clock):
    await session.hear("PreToolUse", "PermissionRequest", *order)
    assert await session.answers() == ["allow"]
    session.waiters.ran.assert_called_once_with(session.waiter, Receipt("succeeded"))


@pytest.mark.parametrize(("event", "answer"), [("PostToolBatch", "deny"), ("Stop", "unknown")])
async def test_pagr_stands_back_before_it_records(session, event, answer, autojump_clock):
    await session.hear("PreToolUse", "PermissionRequest", event)
    assert (session.waiter.over, session.waiter.answer) == (True, None)
    assert await session.answers() == [answer]


@pytest.mark.parametrize("order", [*permutations(["PostToolUse", "PostToolBatch"])])
async def test_the_order_does_not_matter_after_a_restart_either(session, order, autojump_clock):
    await session.hear(*order)
    await session.hear("PermissionRequest", returning=True)
    assert await session.answers() == ["allow"]

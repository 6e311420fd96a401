"""An order that is being written to the log as its machine hears that it is revoked."""

from unittest.mock import AsyncMock, Mock

import pytest
import trio

from actors.transport.refusals import Failed
from actors.transport.runs.finished_turns import FinishedTurn, FinishedTurns, Resumable
from actors.transport.runs.orders import RunOrders
from actors.transport.runs.turns import Turns
from events.book import Book
from events.messages import Finished, Site
from events.moments import Moment
from events.stored import ProjectRegistered
from events.wire import commands as wire
from tests.samples import PROJECT

RUN, ROOT = "ses_" + "1" * 32, "/work/checkout"


class Machine:
    """Its ledger takes every event, and the revocation comes during each write."""

    def __init__(self):
        self.book, self.finished = Book(), FinishedTurns()
        self.book.apply(ProjectRegistered(PROJECT))
        self.agents = Mock(switched_off=lambda: None, missing=lambda _: None, work=AsyncMock())
        clock = Mock(now=lambda: Moment(0, 0, "boot"))
        self.turns = Turns(self.agents, Mock(run=self._write), Mock(), clock)
        site = Finished(0, site=Site(PROJECT, ROOT, ROOT, (ROOT,), "/home/someone"))
        sites, messages = Mock(find=AsyncMock(return_value=site)), Mock(finished=self.finished)
        self._orders = RunOrders(self.book, self.turns, sites, Mock(), messages, clock)

    async def obey(self, kind, payload):
        at = "2027-01-01T00:00:00.000Z"
        await self._orders.carry_out(kind(1, "cmd", "usr", "dev", at, at, "nonce", "key", payload))

    async def _write(self, ledger, message):
        self.turns.set_disowned(True)
        self.book.apply(message(0).event)


async def test_its_agent_is_never_started(nursery, autojump_clock):
    machine = Machine()
    nursery.start_soon(machine.turns.run)

    await machine.obey(wire.StartSession, wire.NewSession("claude", PROJECT.project_id, "Go", RUN))
    await trio.sleep(1)

    machine.agents.work.assert_not_called()
    ending = machine.book.runs[RUN].ending
    assert ending.status == "stopped" and "no longer accepts" in ending.result


async def test_a_terminal_session_is_not_told():
    machine, send = Machine(), AsyncMock()
    thread = Resumable("thread", AsyncMock(return_value=False), send)
    machine.finished.note(FinishedTurn("codex", "ses_" + "2" * 32, ROOT, "then", thread))

    with pytest.raises(Failed) as refusal:
        await machine.obey(wire.ContinueSession, wire.Continuation(PROJECT.project_id, "Go", RUN))

    assert "no longer accepts" in refusal.value.message
    send.assert_not_called()

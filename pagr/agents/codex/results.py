"""The closing messages of the shared app-server's threads, which may run with no trusted hook."""

from contextlib import suppress
from typing import Any

import trio

from actors.transport.bulletins import Bulletins
from events.base import Value
from pagr.agents import inputs
from pagr.agents.codex.rpc import CallFailed, Client, Message

_MAX_AT_WORK = 1000
_PAUSES = (0, 0.2, 1)  # A thread is idle a moment before its turn is stored as ended.


class _Status(Value, frozen=True):
    type: str = ""


class _Change(Value, frozen=True):
    thread_id: str
    status: _Status


class _Thread(Value, frozen=True):
    cwd: str
    ephemeral: bool = False
    parent_thread_id: str | None = None


class _Described(Value, frozen=True):
    thread: _Thread


class _Item(Value, frozen=True):
    type: str
    text: Any = None


class _Turn(Value, frozen=True):
    id: str
    status: str
    items: tuple[_Item, ...] = ()


class _Page(Value, frozen=True):
    data: tuple[_Turn, ...] = ()


class Results:
    def __init__(self, client: Client, bulletins: Bulletins, nursery: trio.Nursery) -> None:
        self._client = client
        self._bulletins = bulletins
        self._nursery = nursery
        self._at_work: set[str] = set()

    def hear(self, message: Message) -> None:
        if message.method != "thread/status/changed":
            return
        change = message.read(_Change)
        if change.status.type == "active":
            if len(self._at_work) < _MAX_AT_WORK:
                self._at_work.add(change.thread_id)
        elif change.thread_id in self._at_work:  # A thread that is merely opened is idle too.
            self._at_work.remove(change.thread_id)
            if self._bulletins.send_terminal_results:
                self._nursery.start_soon(self._report, change.thread_id)

    async def _report(self, thread_id: str) -> None:
        with suppress(CallFailed):
            about = {"threadId": thread_id}
            thread = (await self._client.call("thread/read", about, _Described)).thread
            if thread.ephemeral or thread.parent_thread_id:
                return
            turn = await self._completed_turn(thread_id)
            said = [item.text for item in turn.items if item.type == "agentMessage"] if turn else []
            if turn and said:
                session_id = inputs.session_id("codex", thread_id)
                await self._bulletins.terminal_result(
                    "codex", session_id, thread.cwd, said[-1], turn.id
                )

    async def _completed_turn(self, thread_id: str) -> _Turn | None:
        newest = {"threadId": thread_id, "limit": 1, "itemsView": "summary"}
        for pause in _PAUSES:
            await trio.sleep(pause)
            for turn in (await self._client.call("thread/turns/list", newest, _Page)).data:
                if turn.status == "completed":
                    return turn
        return None
